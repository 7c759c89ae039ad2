package overlay

import (
	"math"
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
	// offerHorizon is how far ahead a meeting is foreseen, and offerSlack how much wider than the buffer an
	// offer looks, as a share of the AoI radius. An offer costs a hundredth of a handshake, so both are generous.
	offerHorizon = 8 * time.Second
	offerSlack   = 0.25
	// hintRefresh is how long a hint counts as known before a fresher one is welcome.
	hintRefresh = 5 * time.Second
	// relayAge is the oldest hearsay that is passed on.
	relayAge = 6 * time.Second
	// An offer gets a packet of its own if its receiver would dial within urgentSlack.
	urgentSlack = 2 * time.Second

	// entryRoom is the longest encoding of an entry, less its address.
	entryRoom    = 52
	thriftyEvery = time.Second
	// courseSteps is how many velocities courseKey tells apart, from standing to one AoI radius a second.
	courseSteps = 20
	// arrivalQuiet is how long a new neighbour that is still joining is not offered to others.
	arrivalQuiet = 2 * time.Second
)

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

// addDiscovery adds a query, waiting offers and gossip to the message for p, as far as room bytes allow.
func (o *Overlay) addDiscovery(p *peer, room int) {
	m := &o.out
	if size := len(o.peers) + updateRoom/4; !m.Has(wire.HasBye) && room >= size && o.mayAsk(p) && o.affordsDiscovery(p) {
		m.Parts |= wire.HasQuery
		m.Query, p.asked = *o.query(), o.now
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

// receiveQuery queues the players that p lacks: those that will come near it, and a closer one per quadrant.
func (o *Overlay) receiveQuery(p *peer, query *wire.Query) {
	if !o.affordsDiscovery(p) {
		return
	}
	o.discovery.nextThrifty = o.now + thriftyEvery
	asker := p.motionAt(o.now)
	buffered := o.aoi + o.buffer(asker.Vel.Len())
	slack, room := o.aoi*offerSlack, wire.MaxEntries-len(query.Binding)
	if p.reach != wire.Unlimited || o.crowd.limited() {
		room = crowdOffers
	}
	if p.reach != wire.Unlimited {
		buffered, slack = o.radius(p.reach)-o.swapMargin(), 0
	}
	closer := quadrantSearch{from: asker.Pos, dist: query.Binding}
	p.offers = p.offers[:0]
	for _, list := range [...][]*peer{o.linked, o.hints} {
		for _, other := range list {
			if other == p || query.Known.Has(other.key) || !o.vouchesFor(other) || query.Known.Has(o.courseKey(other)) {
				continue
			}
			// A joiner dials all its neighbours itself, at a pace that suits it.
			if other.flags&^p.flags&wire.Arriving != 0 && o.now-other.since < arrivalQuiet {
				continue
			}
			m := other.motionAt(o.now)
			closer.consider(other, m.Pos.Clamp(o.world))
			if len(p.offers) < room && buffered > 0 && meets(asker, m, offerHorizon, buffered+slack) && o.withinReach(other, asker.Pos) {
				p.offers = append(p.offers, other)
				p.told.urgent = p.told.urgent || meets(asker, m, o.timing.lookahead+urgentSlack, buffered)
			}
		}
	}
	for q, other := range closer.best {
		if other != nil {
			p.offer(other)
			p.told.urgent = p.told.urgent || closer.dist[q] < query.Binding[q]*0.7
		}
	}
}

// vouchesFor reports whether what is known of a player is good enough to pass on.
func (o *Overlay) vouchesFor(p *peer) bool {
	if p.conn != nil {
		return p.placed && !o.suspects(p)
	}
	return p.located && !p.departed && p.failures == 0 && o.now-p.heard < relayAge
}

func (p *peer) offer(other *peer) {
	if other != nil && other != p && !slices.Contains(p.offers, other) {
		p.offers = append(p.offers, other)
	}
}

// quadrantSearch finds, in one pass, the nearest player in each quadrant of somebody else.
type quadrantSearch struct {
	from geom.Point
	dist [4]float64
	best [4]*peer
}

func (s *quadrantSearch) consider(p *peer, pos geom.Point) {
	q := quadtree.QuadrantOf(s.from, pos)
	if d2 := pos.Dist2(s.from); d2 < s.dist[q]*s.dist[q] {
		s.dist[q], s.best[q] = math.Sqrt(d2), p
	}
}

// offerNeighbors queues all that p should link to: whoever is in its buffered AoI, and the nearest per quadrant.
func (o *Overlay) offerNeighbors(p *peer, at geom.Motion, most int) {
	inf := math.Inf(1)
	nearest := quadrantSearch{from: at.Pos, dist: [4]float64{inf, inf, inf, inf}}
	if !o.join.left {
		nearest.consider(nil, o.here())
	}
	p.offers = p.offers[:0]
	for _, list := range [...][]*peer{o.linked, o.hints} {
		for _, other := range list {
			if other == p || !o.vouchesFor(other) {
				continue
			}
			m := other.motionAt(o.now)
			nearest.consider(other, m.Pos.Clamp(o.world))
			if len(p.offers) < most && meets(at, m, o.timing.lookahead, o.aoi+o.buffer(at.Vel.Len())) {
				p.offers = append(p.offers, other)
			}
		}
	}
	for _, other := range nearest.best {
		p.offer(other)
	}
}
