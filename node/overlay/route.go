package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	maxHops   = 250
	maxRoutes = 512
	// ackPatience is the wait for a next hop's acknowledgement, on top of two round trips on its link.
	ackPatience = 250 * time.Millisecond
	// dialPatience is the wait for a next hop that has to be dialled, before another is tried as well.
	dialPatience = 900 * time.Millisecond
	twinDelay    = time.Second
	// holdPatience is how long a player that is itself joining holds the joins of others.
	holdPatience = 3 * time.Second
)

// route is a Seek that this player holds until the next hop has acknowledged it.
type route struct {
	// seek.Origin was true at the time at.
	seek wire.Seek
	at   time.Duration
	// from is the previous hop, nil for the player's own. next is nil while the seek is held back,
	// and is the origin when this player answers.
	from, next *peer
	sent, done bool
	revisited  bool
	deadline   time.Duration
	// tried holds the keys of next hops that stayed silent.
	tried []uint64
}

const maxTries = 4

type routing struct {
	routes []*route
	// seen holds recent nonces, so that a detour is not taken twice.
	seen     [16]uint32
	seenNext uint8
}

// seekThrough starts a Seek for this player's own position at a first hop.
func (o *Overlay) seekThrough(first *peer, goal wire.Goal) {
	r := &route{seek: o.ownSeek(goal), at: o.now}
	o.routing.routes = append(o.routing.routes, r)
	o.handOver(r, first)
}

func (o *Overlay) receiveSeek(from *peer, seek *wire.Seek, latency time.Duration) {
	if !o.inWorld(seek.Origin.Motion.Pos) || seek.Origin.ID == o.config.ID {
		o.stats.Malformed++
		return
	}
	if len(o.routing.routes) >= maxRoutes || !o.accounts.of(from.id, o.now).seeks.take(o.now, seekRate, seekBurst) {
		o.stats.Throttled++
		return
	}
	r := &route{seek: *seek, at: o.now - latency, from: from, revisited: slices.Contains(o.routing.seen[:], seek.Nonce)}
	o.routing.seen[o.routing.seenNext%uint8(len(o.routing.seen))] = seek.Nonce
	o.routing.seenNext++
	origin := &r.seek.Origin
	if origin.ID == from.id {
		origin.Addr = from.conn.link.Addr()
		if seek.Goal == wire.GoalPlace {
			o.shareContacts(from)
		}
	}
	origin.Addr = slices.Clone(origin.Addr)
	o.contacts.add(o, *origin, from.id, r.at)
	o.out.Parts |= wire.HasAck
	o.out.Ack = seek.Nonce
	o.send(from, true)
	o.routing.routes = append(o.routing.routes, r)
	o.forward(r)
}

func (o *Overlay) receiveAck(from *peer, nonce uint32) {
	for _, r := range o.routing.routes {
		if r.seek.Nonce == nonce && !r.done && (r.next == from || slices.Contains(r.tried, from.key)) {
			r.done = true
			if r.from == nil && o.isOwnJoin(nonce) {
				o.joinTaken()
			}
		}
	}
}

func (o *Overlay) advanceRoutes() {
	for _, r := range o.routing.routes {
		switch {
		case r.done:
		case o.now < r.deadline:
		case r.next == nil:
			o.forward(r)
		case r.next.id == r.seek.Origin.ID || len(r.tried) == maxTries:
			r.done = true
		case r.from == nil:
			r.done = o.now > r.deadline+DialTimeout // the player's own are repeated anyway; a slow dial may still work
		default:
			r.tried = append(r.tried, r.next.key)
			o.forward(r)
		}
	}
	o.routing.routes = slices.DeleteFunc(o.routing.routes, func(r *route) bool { return r.done })
}

func (o *Overlay) forward(r *route) {
	young := o.now-o.join.started < holdPatience
	if young && !o.join.answered {
		return
	}
	origin := o.peers[r.seek.Origin.ID]
	if r.seek.Goal == wire.GoalIsland && origin != nil && origin.near && len(origin.conns) > 0 && r.from != origin {
		r.done = true
		return
	}
	if r.seek.Hops < maxHops && len(r.tried) < maxTries-1 {
		if next := o.nextHop(r); next != nil {
			o.handOver(r, next)
			o.splitIfContested(r)
			return
		}
	}
	if r.next, r.deadline = nil, o.now; young && !o.join.ready {
		return
	}
	e := r.origin(o.now)
	e.Motion.Pos = e.Motion.Pos.Clamp(o.world)
	if origin == nil || origin.conn == nil {
		e.Age = 0 // however long the way was, the origin is waiting
		if origin = o.learn(r.from, &e, 0); origin != nil {
			origin.flags, origin.since = wire.Arriving, o.now
		}
	}
	if origin == nil {
		r.done = true
		return
	}
	o.handOver(r, origin)
	r.deadline = o.now + DialTimeout
}

// splitIfContested guards against a peer that swallows joins by claiming their place, such as a spawn point:
// where the next hop is right on the spot, a copy goes round it. The copy waits, since its answer may be the poorer
// one and the first to arrive counts. Once a join has vanished, the whole AoI is the spot and nothing waits.
func (o *Overlay) splitIfContested(r *route) {
	spot, delay := o.aoi/10, twinDelay
	if r.seek.Wary && !o.congested() {
		spot, delay = o.aoi, 0
	}
	onTheSpot := r.next.placed && r.next.pos.Dist(r.origin(o.now).Motion.Pos) < spot
	if r.seek.Goal == wire.GoalPlace && r.seek.Avoid == 0 && len(r.tried) == 0 && onTheSpot {
		twin := &route{seek: r.seek, at: r.at, from: r.from, revisited: r.revisited, deadline: o.now + delay}
		twin.seek.Avoid = r.next.key
		o.routing.routes = append(o.routing.routes, twin)
	}
}

func (r *route) origin(now time.Duration) wire.Entry {
	e := r.seek.Origin
	e.Motion, e.Age = e.Motion.After(now-r.at), e.Age+now-r.at
	return e
}

// handOver passes the seek to next, or answers it if next is its origin, as soon as there is a link.
func (o *Overlay) handOver(r *route, next *peer) {
	r.next, r.sent, r.deadline = next, false, o.now+dialPatience
	if next.conn != nil {
		o.transmit(r)
	} else if !o.dial(next) {
		r.deadline = o.now
	}
}

func (o *Overlay) resumeRoutes(p *peer) {
	for _, r := range o.routing.routes {
		if r.next == p && !r.sent && !r.done {
			o.transmit(r)
		}
	}
}

func (o *Overlay) transmit(r *route) {
	p, m := r.next, &o.out
	rtt, _ := p.conn.link.Quality()
	r.sent, r.deadline, p.needed = true, o.now+2*rtt+ackPatience, max(p.needed, o.now)
	if p.id == r.seek.Origin.ID {
		r.done = true
		most := wire.MaxEntries - 4
		if o.crowd.limited() {
			most = crowdOffers
		}
		o.offerNeighbors(p, r.origin(o.now).Motion, most)
		m.Parts |= wire.HasAnswer
		m.Answer = wire.Answer{Nonce: r.seek.Nonce, Hops: r.seek.Hops + 1}
	} else {
		m.Parts |= wire.HasSeek
		m.Seek = r.seek
		m.Seek.Origin = o.entryFor(p, r.origin(o.now))
		if r.from != nil {
			m.Seek.Hops++
		}
	}
	o.send(p, true)
}
