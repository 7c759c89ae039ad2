package overlay

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

const (
	// askBindingEvery and askOthersEvery are the least times between queries that ride on other messages.
	askBindingEvery = 1500 * time.Millisecond
	askOthersEvery  = 5 * time.Second
	// askTravel is the share of the AoI radius after which a moving player asks its binding neighbours anyway.
	askTravel = 0.35
	// firstSurvey is how long a player stands still before it asks widely. Each later survey waits as long again.
	firstSurvey = 10 * time.Second
	// hintRefresh is how long a hint counts as known before a fresher one is welcome.
	hintRefresh = 5 * time.Second

	// entryRoom is the longest encoding of an entry, less its address.
	entryRoom    = 52
	thriftyEvery = time.Second
	// courseSteps is how many velocities courseKey tells apart, from standing to one AoI radius a second.
	courseSteps = 20
)

var anyDistance = [4]float64{math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)}

// discovery is the query of the current instant, which all the messages of a step share.
type discovery struct {
	query   wire.Query
	builtAt time.Duration
	built   bool
	// nextThrifty spaces out queries and answers while the budget is short.
	nextThrifty time.Duration
}

// exchanges reports whether p is a binding neighbour in either direction.
func exchanges(p *peer) bool { return p.roles.Has(wire.RoleBinding) || p.flags&wire.WantsBinding != 0 }

// affordsDiscovery favours the binding exchange on a tight budget, since it holds the mesh together.
func (o *Overlay) affordsDiscovery(p *peer) bool {
	return o.crowd.affords(1) || (exchanges(p) && o.crowd.affords(0) && o.now >= o.discovery.nextThrifty)
}

func (o *Overlay) canAsk() bool { return o.asks && !o.join.seeking }

// mustAsk reports whether a query to p is worth a packet of its own.
func (o *Overlay) mustAsk(p *peer) bool {
	if !p.roles.Has(wire.RoleBinding) || !o.canAsk() {
		return false
	}
	elapsed := o.now - p.asked
	travelled := seconds(elapsed)*o.timing.speed > o.aoi*askTravel
	bereft := p.asked < o.bindings.changed && o.now < o.healing.alarmEnd
	return elapsed > askBindingEvery/3 && (travelled || bereft)
}

func (o *Overlay) mayAsk(p *peer) bool {
	every := askOthersEvery
	if exchanges(p) {
		every = askBindingEvery
		if o.self.age == 0 { // a new course leads to other players
			every /= 3
		}
	}
	return o.canAsk() && o.now-p.asked >= every || o.mustAsk(p)
}

// surveys reports whether to ask p for its nearest strangers at any distance. A closer binding neighbour can be
// hidden from all of a player's links, and once nobody moves it stays so. What a survey finds is of no use to the
// asker, but it passes that on to those who ask it in turn.
func (o *Overlay) surveys(p *peer) bool {
	if o.self.motion.Vel != (geom.Point{}) || !exchanges(p) || o.crowd.limited() {
		return false
	}
	since := max(o.self.moved, o.join.started)
	round := func(at time.Duration) int { return bits.Len64(uint64(max(at-since, 0) / firstSurvey)) }
	return round(o.now) > round(p.asked)
}

// addDiscovery adds a query, waiting offers and gossip to the message for p, as far as room bytes allow.
func (o *Overlay) addDiscovery(p *peer, room int) {
	m := &o.out
	if size := len(o.peers) + updateRoom/4; !m.Has(wire.HasBye) && room >= size && o.mayAsk(p) && o.affordsDiscovery(p) {
		m.Parts |= wire.HasQuery
		if m.Query = *o.query(); o.surveys(p) {
			m.Query.Binding = anyDistance
		}
		p.asked = o.now
		room -= size
		o.discovery.nextThrifty = o.now + thriftyEvery
	}
	if !o.asks && exchanges(p) && !m.Has(wire.HasGame) {
		o.queueBindingList(p)
	}
	taken := 0
	for _, offer := range p.offers {
		e := o.entryFor(p, o.entryOf(offer))
		if room -= entryRoom + len(e.Addr); room < 0 || len(m.Offers) == wire.MaxEntries {
			p.told.urgent = true
			break
		}
		taken++
		if len(e.Addr) > 0 && !offer.forgotten && !offer.departed {
			m.Parts |= wire.HasOffers
			m.Offers = append(m.Offers, e)
		}
	}
	p.offers = slices.Delete(p.offers, 0, taken)
	o.addGossip(p, room)
}

func (o *Overlay) query() *wire.Query {
	d := &o.discovery
	if d.built && d.builtAt == o.now {
		return &d.query
	}
	d.built, d.builtAt = true, o.now
	for q := range d.query.Binding {
		d.query.Binding[q] = o.bindingDistance(quadtree.Quadrant(q))
	}
	known := &d.query.Known
	known.Reset(len(o.peers), uint8(o.rng.Uint32()))
	for _, p := range o.linked {
		known.Add(p.key)
	}
	for _, p := range o.hints {
		if o.isDoubtful(p) && !p.departed {
			continue // so that others still offer it
		}
		if p.dialing || p.awaited || o.now < p.notBefore {
			known.Add(p.key)
		} else if !p.departed && o.now-p.learned < hintRefresh {
			known.Add(o.courseKey(p))
		}
	}
	return &d.query
}

// courseKey stands for a player together with its rough velocity. A hint enters the filter under it, so that
// whoever knows of a turn sees the player as unknown, and offers it again.
func (o *Overlay) courseKey(p *peer) uint64 {
	v := p.motion.Vel.Scale(courseSteps / o.aoi)
	return p.key + 1 + uint64(uint16(int64(math.RoundToEven(v.X))))<<16 + uint64(uint16(int64(math.RoundToEven(v.Y))))<<32
}
