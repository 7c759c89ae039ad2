package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// Leave stops the player and starts to take it out of the world. Each neighbour is told after the reliable messages
// that wait for it, with a list of the others to close the gap from. The driver carries on until Gone.
func (o *Overlay) Leave(now time.Duration) {
	o.now = now
	o.join.left = true
	o.self = avatar{motion: geom.Motion{Pos: o.here()}, at: now, placed: true}
	o.advanceLeave()
}

// Gone reports whether a player that is leaving has no neighbour left to tell or to hear from.
func (o *Overlay) Gone() bool { return o.join.left && len(o.linked) == 0 }

// Abandon ends a Leave that has taken too long.
func (o *Overlay) Abandon(now time.Duration) {
	o.now = now
	for _, p := range slices.Backward(o.linked) {
		o.dropSession(p)
	}
}

func (o *Overlay) advanceLeave() {
	for _, p := range o.linked {
		if p.placed && !p.toldOfLeaving && !p.outbox.hasUnsent() {
			o.sayGoodbye(p)
		}
	}
	for _, p := range slices.Backward(o.linked) {
		if p.outbox.backlog == 0 {
			o.closeSession(p)
		}
	}
}

func (o *Overlay) sayGoodbye(p *peer) {
	o.offerNeighbors(p, p.motionAt(o.now), 0)
	if len(o.linked) <= o.leaveList {
		for _, other := range o.linked {
			if other.placed {
				p.offer(other)
			}
		}
	}
	p.toldOfLeaving = true
	o.sayBye(p, wire.ByeLeaving)
}

func (o *Overlay) sayBye(p *peer, bye wire.Bye) {
	o.out.Parts |= wire.HasBye
	o.out.Bye = bye
	o.send(p, true)
}

// askToPart leaves the closing of an unused link to the peer, which alone knows whether it has just sent something.
func (o *Overlay) askToPart(p *peer) {
	p.parting = true
	o.sayBye(p, wire.ByeIdle)
}

func (o *Overlay) receiveBye(p *peer, bye wire.Bye) {
	switch bye {
	case wire.ByeLeaving:
		if p.inbox.used {
			p.inbox.asked = true
			o.send(p, true)
		}
		o.abandon(p) // nobody is left to deliver to
		o.depart(p)
	case wire.ByeFull:
		o.closeSession(p)
		p.notBefore = o.now + o.about(fullPause)
	case wire.ByeIdle:
		if p.wanted() || p.outbox.backlog > 0 {
			o.sayBye(p, wire.ByeRefused)
			return
		}
		o.rememberPeer(p)
		o.dropSession(p)
	case wire.ByeRefused:
		p.parting = false
		p.needed = o.now
	}
}
