package overlay

import (
	"time"

	"github.com/quon/quon/node/wire"
)

// This file owns reliable delivery; docs/delivery.md is the contract. A message stays in the peer's outbox until the
// peer's own receipt comes. Links only carry pieces, so closing or changing one loses nothing, and a session that
// ends takes the view with it on both sides.

// stallTimeout is how long a paced piece may go without a receipt. QUIC's resending can pause for over 4 s after an
// outage of 2 s, and one step later the leave is still within 5 s.
const stallTimeout = 4700 * time.Millisecond

// maxUnpaced is the backlog up to which a small message goes at once, and its receipt waits to ride on another
// message. The receiver stops waiting at one full piece, which leaves the rest for the round trip.
const maxUnpaced = 4 * fullPiece

// queue accepts a reliable message for p. It keeps data. The caller then calls sendPaced.
func (o *Overlay) queue(p *peer, data []byte, flags wire.GameFlags) {
	b := &p.outbox
	first := !b.hasUnsent()
	b.add(o.now, data, flags)
	if first && len(data) <= wire.MaxPiece && b.backlog <= maxUnpaced && p.conn.helloReceived &&
		o.uplink.skipsQueue(o.now, len(data)+packetCost+updateRoom) {
		o.sendGame(p, b.take(o.now, wire.MaxPiece, false), true)
		return
	}
	o.uplink.enqueue(p)
}

// sendPaced sends the waiting pieces that the windows have room for.
func (o *Overlay) sendPaced() {
	for p := o.uplink.next(); p != nil; p = o.uplink.next() {
		o.sendGame(p, p.outbox.take(o.now, o.uplink.pieceSize(), true), true)
	}
}

// resend repeats the pieces that have no receipt, on the link that the session has moved to.
func (o *Overlay) resend(p *peer) {
	for i := range p.outbox.sent {
		o.sendGame(p, p.outbox.encode(o.now, i), true)
	}
}

func (o *Overlay) receivePiece(p *peer, g *wire.Game, latency time.Duration) {
	message, complete, err := p.inbox.take(g)
	if err != nil {
		o.stats.Malformed++
		o.dropSession(p)
		return
	}
	if complete {
		o.deliver(p, g.Flags, Event{Data: message, Reliable: true, Latency: latency + g.Waited})
	}
	if g.Flags.Has(wire.Paced) || p.inbox.owed >= fullPiece {
		o.send(p, true)
	}
}

// addReceipt confirms what has come from p. A goodbye repeats that, in case a datagram with it was lost.
func (o *Overlay) addReceipt(p *peer) {
	if b := &p.inbox; b.owed > 0 || b.asked || b.used && o.out.Has(wire.HasBye) {
		o.out.Parts |= wire.HasReceipt
		o.out.Receipt = b.next
		b.owed = 0
		b.asked = false
	}
}

func (o *Overlay) receiveReceipt(p *peer, next uint16) {
	inFlight := o.uplink.inFlight()
	if paced, took := p.outbox.confirm(o.now, next); paced > 0 {
		rtt := p.rtt
		if p.conn.link.Relayed() {
			rtt = p.outbox.quickest // the link knows only the way to the relay
		}
		o.uplink.adapt(o.now, paced, inFlight, rtt, took-p.queueing) // the way back is not this uplink
		o.sendPaced()
	}
	// The receipt for an unpaced piece may only have been lost, so it takes a later one to show a gap.
	if p.outbox.inFlight == 0 && p.outbox.waited(o.now) >= FailureTimeout && !o.uplink.overrun(o.now) {
		o.fail(p)
	}
}

// stuck reports whether to give up on the pieces that are on their way to p.
func (o *Overlay) stuck(p *peer) bool {
	b := &p.outbox
	return b.waited(o.now) >= muteTimeout || b.stalled && o.now-b.pacedAwaited >= stallTimeout && !o.uplink.overrun(o.now)
}

// missesReceipt reports whether to probe p for a receipt. The probe's acknowledgement also has QUIC resend what was
// lost, where its own timer would by then wait for seconds.
func (o *Overlay) missesReceipt(p *peer) bool {
	b := &p.outbox
	return b.stalled || b.waited(o.now) >= suspectAfter
}

// abandon empties the outbox of a session that is ending, and returns how many messages had no receipt.
func (o *Overlay) abandon(p *peer) int {
	all, direct := p.outbox.unconfirmed()
	p.outbox = outbox{}
	if direct > 0 {
		e := o.event(Undelivered, p)
		e.Missed = direct
		o.driver.Event(e)
	}
	return all
}
