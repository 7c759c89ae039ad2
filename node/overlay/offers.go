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
	// offerHorizon is how far ahead a meeting is foreseen, and offerSlack how much wider than the buffer an
	// offer looks, as a share of the AoI radius. An offer costs a hundredth of a handshake, so both are generous.
	offerHorizon = 8 * time.Second
	offerSlack   = 0.25
	// An offer gets a packet of its own if its receiver would dial within urgentSlack, or if it would bring a
	// binding neighbour to within muchCloser of the present distance.
	urgentSlack = 2 * time.Second
	muchCloser  = 0.7
	// relayAge is the oldest hearsay that is passed on.
	relayAge = 6 * time.Second
	// arrivalQuiet is how long a new neighbour that is still joining is not offered to others.
	arrivalQuiet = 2 * time.Second
)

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
			p.told.urgent = p.told.urgent || closer.dist[q] < query.Binding[q]*muchCloser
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
	nearest := quadrantSearch{from: at.Pos, dist: anyDistance}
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
