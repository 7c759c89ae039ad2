package overlay

import (
	"bytes"
	"fmt"
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	// A neighbour that takes nothing, or is maxLag behind, does not hold up a broadcast that another has room for.
	// Its own backlog grows instead, and at dropBacklog it is dropped.
	maxLag      = 30 * time.Second
	dropBacklog = 4 * MaxBacklog
	// surelyLater is the gap in sending times that shows which of two messages is newer, even if their numbers wrapped.
	surelyLater = time.Second
)

// datagrams numbers a session's unreliable messages.
type datagrams struct {
	// sent is the number of the next one out, and next that of the next one in.
	sent, next uint16
	// lastSent is when the last one in was sent.
	lastSent time.Duration
}

func checkSize(data []byte, reliable bool) error {
	switch {
	case reliable && len(data) > wire.MaxReliable:
		return fmt.Errorf("%w: %d bytes, and the limit for reliable messages is %d", ErrTooLarge, len(data), wire.MaxReliable)
	case !reliable && len(data) > wire.MaxUnreliable:
		return fmt.Errorf("%w: %d bytes, and the limit for unreliable messages is %d", ErrTooLarge, len(data), wire.MaxUnreliable)
	}
	return nil
}

func (p *peer) checkBacklog(data []byte) error {
	if p.outbox.backlog+costOf(len(data)) <= MaxBacklog {
		return nil
	}
	return fmt.Errorf("%w: %d bytes wait for %s, and the limit is %d", ErrBacklog, p.outbox.backlog, p.id, MaxBacklog)
}

// Broadcast sends a payload to every player in view, and returns how many copies were accepted. A reliable one is
// accepted for all or for none. When the upload budget runs short, the farthest players miss unreliable ones first.
func (o *Overlay) Broadcast(now time.Duration, data []byte, reliable bool) (copies int, err error) {
	if err := checkSize(data, reliable); err != nil {
		return 0, err
	}
	o.now = now
	o.crowd.top(now)
	for _, p := range o.linked {
		if p.inView {
			o.reviewView(p) // a teleport counts before the next step
		}
	}
	if reliable {
		return o.broadcastReliably(data)
	}
	for _, p := range o.linked {
		if p.inView && o.sendUnreliably(p, data, wire.Broadcast) {
			copies++
		}
	}
	return copies, nil
}

func (o *Overlay) broadcastReliably(data []byte) (copies int, err error) {
	if err := o.checkBroadcast(data); err != nil {
		return 0, err
	}
	data = bytes.Clone(data)
	for i := len(o.linked) - 1; i >= 0; i-- {
		switch p := o.linked[i]; {
		case !p.inView:
			o.tellOfLeave(p)
		case p.outbox.backlog >= dropBacklog:
			o.fail(p)
		default:
			o.queue(p, data, wire.Broadcast)
			copies++
		}
	}
	o.sendPaced()
	return copies, nil
}

// checkBroadcast refuses a message that does not fit the backlog of a neighbour who keeps up, or that fits nobody's.
func (o *Overlay) checkBroadcast(data []byte) (full error) {
	anyRoom := false
	for _, p := range o.linked {
		if !p.inView {
			continue
		}
		switch err := p.checkBacklog(data); {
		case err == nil:
			anyRoom = true
		case p.outbox.stalled || p.outbox.lag(o.now) > maxLag:
			full = err
		default:
			return err
		}
	}
	if anyRoom {
		return nil
	}
	return full
}

// Send sends a payload to one neighbour, in view or not.
func (o *Overlay) Send(now time.Duration, to wire.ID, data []byte, reliable bool) error {
	if err := checkSize(data, reliable); err != nil {
		return err
	}
	o.now = now
	o.crowd.top(now)
	p := o.peers[to]
	if p == nil || !p.isNeighbor() {
		return fmt.Errorf("%s is %w", to, ErrNotNeighbor)
	}
	if !reliable {
		o.sendUnreliably(p, data, 0)
		return nil
	}
	if err := p.checkBacklog(data); err != nil {
		return err
	}
	o.queue(p, bytes.Clone(data), 0)
	o.sendPaced()
	return nil
}

// sendUnreliably reports whether the message went out. One that did not still takes a number, so that the receiver
// counts it as missed.
func (o *Overlay) sendUnreliably(p *peer, data []byte, flags wire.GameFlags) bool {
	seq := p.datagrams.sent
	p.datagrams.sent++
	affordable := o.crowd.affords(p.dist / o.aoi)
	if !affordable {
		o.stats.OverBudget++
	}
	if !affordable || !p.conn.helloReceived || !p.conn.link.TakesDatagram(len(data)) {
		return false
	}
	return o.sendGame(p, wire.Game{Seq: seq, Flags: flags, Data: data}, false)
}

func (o *Overlay) sendGame(p *peer, game wire.Game, reliable bool) bool {
	o.out.Parts |= wire.HasGame
	o.out.Game = game
	return o.send(p, reliable)
}

func (o *Overlay) receiveUnreliable(p *peer, g *wire.Game, latency time.Duration) {
	d := &p.datagrams
	missed := g.Seq - d.next
	sent := o.now - latency
	if int16(missed) < 0 && sent < d.lastSent+surelyLater {
		return // it was overtaken, and has been counted as missed
	}
	d.next = g.Seq + 1
	d.lastSent = sent
	o.deliver(p, g.Flags, Event{Data: g.Data, Latency: latency, Missed: int(missed)})
}

// deliver completes a message's event and hands it over. A broadcast belongs to the meeting in which it was sent.
func (o *Overlay) deliver(p *peer, flags wire.GameFlags, e Event) {
	if flags.Has(wire.Broadcast) && (!p.inView || o.in.Update.Meeting != p.meeting.count) {
		return
	}
	p.needed = max(p.needed, o.now)
	e.Kind = Message
	e.Peer = p.id
	e.Motion = o.shown(p, o.now)
	if e.Far = !p.inView; e.Far {
		e.Meta = p.meta
	}
	o.driver.Event(e)
}
