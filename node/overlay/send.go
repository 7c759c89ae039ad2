package overlay

import (
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

const (
	// tolerance is the prediction error, in metres, at which a neighbour in the AoI gets a correction.
	// In a jostling group, mean drift comes to about a quarter of it.
	tolerance = 0.45
	// toleranceSlope adds to it for each metre that a neighbour is outside the AoI.
	toleranceSlope = 0.25
	// correctionLead looks ahead by the time that a correction needs to be sent and to arrive.
	correctionLead = 200 * time.Millisecond

	// minCorrectionGap bounds the rate to one neighbour, however often the application turns.
	minCorrectionGap = 80 * time.Millisecond
	// lossWatch is how long after a correction a packet lost on its link means sending it again.
	lossWatch = 2 * time.Second
)

// told is what a peer was last sent.
type told struct {
	motion geom.Motion
	at     time.Duration
	flags  wire.Flags
	// urgent is set when something waits that is worth a packet of its own.
	urgent bool
	// lost is the link's count of lost packets at the last correction, which is watched until then.
	lost      uint64
	watchedTo time.Duration
}

const wants = wire.WantsAoI | wire.WantsBinding

func (o *Overlay) sendUpdates() {
	if o.world == 0 {
		return
	}
	ahead := o.heading().After(correctionLead).Pos
	for _, p := range o.linked {
		if !p.conn.helloSent {
			continue
		}
		switch {
		case p.told.urgent || o.owesSignOfLife(p),
			p.told.flags&wants == 0 && o.flagsFor(p)&wants != 0,
			p.told.flags&wire.Seeking != 0 && !o.join.seeking:
			o.send(p, false)
		case !p.placed || (p.roles == 0 && !o.predicts) || !o.crowd.affords(p.dist/o.aoi):
		case !o.predicts || o.mustAsk(p):
			o.send(p, false)
		case o.mispredicts(p, ahead) || o.lostCorrection(p):
			o.correct(p)
		}
	}
}

// sendCorrections tells of a turn without waiting for the next step.
func (o *Overlay) sendCorrections() {
	ahead := o.heading().After(correctionLead).Pos
	for _, p := range o.linked {
		if p.placed && o.now-p.told.at >= minCorrectionGap && o.mispredicts(p, ahead) && o.crowd.affords(p.dist/o.aoi) {
			o.correct(p)
		}
	}
}

func (o *Overlay) mispredicts(p *peer, ahead geom.Point) bool {
	allowed := tolerance
	if outside := p.dist - o.aoi - o.timing.pace(o.aoi)/2; outside > 0 {
		allowed += min(outside*toleranceSlope, o.aoi/10)
	}
	return p.told.motion.After(o.now+correctionLead-p.told.at).Pos.Dist2(ahead) > allowed*allowed
}

func (o *Overlay) correct(p *peer) {
	_, p.told.lost = p.conn.link.Quality()
	p.told.watchedTo = o.now + lossWatch
	o.send(p, false)
}

func (o *Overlay) lostCorrection(p *peer) bool {
	if o.now > p.told.watchedTo {
		return false
	}
	_, lost := p.conn.link.Quality()
	return lost > p.told.lost
}

func (o *Overlay) flagsFor(p *peer) (flags wire.Flags) {
	if p.near {
		flags |= wire.WantsAoI
	}
	if p.roles.Has(wire.RoleBinding) {
		flags |= wire.WantsBinding
	}
	if o.probes(p) {
		flags |= wire.Probe
	}
	if o.join.seeking {
		flags |= wire.Seeking
	}
	if !o.join.ready {
		flags |= wire.Arriving
	}
	if !o.config.Joins {
		flags |= wire.Founder
	}
	return flags
}

// send completes o.out with an update and whatever else is due to p, sends it, and clears it.
func (o *Overlay) send(p *peer, reliable bool) bool { return o.sendOn(p.conn, reliable) }

func (o *Overlay) sendOn(c *Conn, reliable bool) bool {
	p, m := c.peer, &o.out
	// What waits behind game data must not be all that the peer gets.
	delayed := reliable && c.helloSent && p.told.at >= p.since && (p.outbox.inFlight > 0 || o.missesReceipt(p))
	if !c.helloSent {
		o.addHello(c)
		reliable = true
	}
	if o.world > 0 {
		o.addUpdate(p, delayed)
		o.addReceipt(p)
	}
	if o.world > 0 && (!delayed || m.Has(wire.HasAnswer|wire.HasBye)) {
		room := wire.MaxUnreliable
		if reliable {
			room = wire.MaxMessage - wire.MaxMeta - updateRoom
		}
		if m.Has(wire.HasGame) {
			room -= len(m.Game.Data)
		}
		o.addDiscovery(p, room)
	}
	o.encoded = m.Append(o.encoded[:0], &o.stats.PayloadBytes)
	m.Parts, m.Offers, m.Contacts, o.sharedAddrs = 0, m.Offers[:0], m.Contacts[:0], o.sharedAddrs[:0]
	o.stats.Messages++
	p.expectPacket()
	o.crowd.charge(packetCost + len(o.encoded))
	return c.link.Send(o.encoded, reliable)
}

// addUpdate gives a message that may be delayed only the course that the peer was told before. News then still
// counts as untold, and goes in a datagram.
func (o *Overlay) addUpdate(p *peer, delayed bool) {
	u := &o.out.Update
	o.out.Parts |= wire.HasUpdate
	*u = wire.Update{State: o.state(), Flags: o.flagsFor(p), Stamp: stampOf(o.now), Meeting: p.meeting.count}
	if delayed {
		u.Motion = p.told.motion.After(o.now - p.told.at)
		u.Motion.Pos = u.Motion.Pos.Clamp(o.world)
		return
	}
	p.told.motion, p.told.at, p.told.flags, p.told.urgent = u.Motion, o.now, u.Flags, false
}

// updateRoom covers an update, a hello and the framing of the other parts.
const updateRoom = 64

// entryFor describes a third player to p. The address is empty if p may not have it.
func (o *Overlay) entryFor(p *peer, e wire.Entry) wire.Entry {
	start := len(o.sharedAddrs)
	o.sharedAddrs = p.conn.link.AppendShareable(o.sharedAddrs, e.Addr)
	e.Addr = o.sharedAddrs[start:]
	e.Motion.Pos = e.Motion.Pos.Clamp(o.world)
	return e
}

// entryOf is what this player knows of another.
func (o *Overlay) entryOf(p *peer) wire.Entry {
	e := wire.Entry{ID: p.id, State: wire.State{Motion: p.motionAt(o.now), Reach: p.reach}, Age: o.now - p.heard, Addr: p.addr}
	if p.conn != nil {
		e.Addr = p.conn.link.Addr()
	}
	return e
}
