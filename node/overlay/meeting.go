package overlay

import (
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	// A player enters the application's view at viewEnter times the AoI radius and leaves at viewLeave,
	// so that one idling on the edge does not flicker.
	viewEnter = 1.02
	viewLeave = 1.1
	// viewHold is how long the peer's word on the view stands. Fast players each see the other some metres back,
	// and would otherwise undo each other's enters and leaves.
	viewHold = 500 * time.Millisecond
)

// meeting keeps two players' views of each other alike. Each counts its enters and leaves, sends the count with every
// update, and catches up if the other's is higher. So both see the same ones, and neither spends a packet on it.
type meeting struct {
	// count is odd while the peer is in view. It wraps.
	count uint8
	// known is the count that the peer has, or is sure to get.
	known  uint8
	heldTo time.Duration
}

// reviewView lets a peer enter or leave by this player's own measure.
func (o *Overlay) reviewView(p *peer) {
	if o.now < p.meeting.heldTo {
		return
	}
	if p.inView {
		if !p.near || p.dist > o.aoi*viewLeave {
			o.toggleView(p)
		}
		return
	}
	hasRoom := p.reach == wire.Unlimited || p.flags&wire.WantsAoI != 0
	if p.near && p.dist <= o.aoi*viewEnter && hasRoom && !p.parting {
		o.toggleView(p)
		// The peer may not have noticed the leave before.
		p.told.urgent = p.told.urgent || p.meeting.count-p.meeting.known > 1
	}
}

// followView takes the peer's count. Of several meetings that this player has missed it shows one.
func (o *Overlay) followView(p *peer, count uint8) {
	m := &p.meeting
	if int8(count-m.known) > 0 {
		m.known = count
	}
	behind := int8(count - m.count)
	if behind <= 0 {
		return
	}
	o.toggleView(p)
	if behind%2 == 0 {
		o.toggleView(p)
	}
	m.count = count
	m.heldTo = o.now + viewHold
}

// tellOfLeave makes sure that a peer which misses a reliable broadcast has seen the leave.
func (o *Overlay) tellOfLeave(p *peer) {
	if m := &p.meeting; m.known != m.count {
		m.known = m.count
		o.send(p, true)
	}
}

func (o *Overlay) toggleView(p *peer) {
	p.meeting.count++
	if p.inView = !p.inView; p.inView {
		o.describe(Enter, p)
		return
	}
	o.stats.Undelivered += uint64(p.outbox.dropBroadcasts())
	o.driver.Event(o.event(Leave, p))
}
