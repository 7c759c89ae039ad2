package overlay

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

const (
	// surelyLater is the gap in stamps that shows which of two messages is newer, even if their numbers wrapped.
	surelyLater = time.Second
	// stampSpan is how far apart two stamps can be compared. No network holds a packet for that long.
	stampSpan = 30 * time.Second
)

// datagrams numbers a session's unreliable messages.
type datagrams struct {
	// sent is the number of the next one out, and next that of the next one in.
	sent, next uint16
	// The last one in had lastStamp, and came at the time lastCame.
	lastStamp uint16
	lastCame  time.Duration
}

// isOvertaken reports whether a later message than m has come.
func (d *datagrams) isOvertaken(now time.Duration, m *wire.Message) bool {
	later := time.Duration(int16(m.Update.Stamp-d.lastStamp)) * time.Millisecond
	return int16(m.Game.Seq-d.next) < 0 && later < surelyLater && d.lastCame > 0 && now-d.lastCame < stampSpan
}

// game takes the application's messages, decides who gets them, and hands over those that come.
type game struct {
	*env
	table    *table
	view     *view
	delivery *delivery
	sessions *sessions
	liveness *liveness
	budget   *budget
	sender   *sender
}

func checkSize(data []byte, reliable bool) error {
	switch {
	case reliable && len(data) > wire.MaxReliable:
		return fmt.Errorf("%w: %d bytes, and the limit for reliable messages is %d", protocol.ErrTooLarge, len(data), wire.MaxReliable)
	case !reliable && len(data) > wire.MaxUnreliable:
		return fmt.Errorf("%w: %d bytes, and the limit for unreliable messages is %d", protocol.ErrTooLarge, len(data), wire.MaxUnreliable)
	}
	return nil
}

func checkBacklog(p *peer, data []byte) error {
	if p.outbox.backlog+costOf(len(data)) <= protocol.MaxBacklog {
		return nil
	}
	return fmt.Errorf("%w: %d bytes wait for %s, and the limit is %d", protocol.ErrBacklog, p.outbox.backlog, p.id, protocol.MaxBacklog)
}

func (g *game) broadcast(data []byte, reliable bool) (copies int, err error) {
	if err := checkSize(data, reliable); err != nil {
		return 0, err
	}
	g.budget.refill()
	for _, p := range g.table.linked {
		if p.inView() {
			g.view.review(p) // a teleport counts before the next step
		}
	}
	if reliable {
		return g.broadcastReliably(data)
	}
	for _, p := range g.table.linked {
		if p.inView() && g.sendUnreliably(p, data, wire.Broadcast) {
			copies++
		}
	}
	return copies, nil
}

// broadcastReliably accepts a message for all or for none.
func (g *game) broadcastReliably(data []byte) (copies int, err error) {
	if err := g.checkBroadcast(data); err != nil {
		return 0, err
	}
	data = bytes.Clone(data)
	for _, p := range slices.Backward(g.table.linked) {
		switch {
		case !p.inView():
			g.view.tellOfLeave(p)
		case p.outbox.backlog >= dropBacklog:
			g.liveness.fail(p, protocol.Backlog)
		default:
			g.delivery.queue(p, data, wire.Broadcast)
			copies++
		}
	}
	g.delivery.sendPaced()
	return copies, nil
}

// checkBroadcast refuses a message that does not fit the backlog of a neighbour who keeps up, or that fits nobody's.
func (g *game) checkBroadcast(data []byte) (full error) {
	anyRoom := false
	for _, p := range g.table.linked {
		if !p.inView() {
			continue
		}
		switch err := checkBacklog(p, data); {
		case err == nil:
			anyRoom = true
		case p.outbox.stalled || p.outbox.lag(g.now) > g.MaxLag:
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

func (g *game) send(to wire.ID, data []byte, reliable bool) error {
	if err := checkSize(data, reliable); err != nil {
		return err
	}
	g.budget.refill()
	p := g.table.peers[to]
	if p == nil || !p.isNeighbor() {
		return fmt.Errorf("%s is %w", to, protocol.ErrNotNeighbor)
	}
	if !reliable {
		g.sendUnreliably(p, data, 0)
		return nil
	}
	if err := checkBacklog(p, data); err != nil {
		return err
	}
	g.delivery.queue(p, bytes.Clone(data), 0)
	g.delivery.sendPaced()
	return nil
}

// sendUnreliably reports whether the message went out. One that did not still takes a number, so that the receiver
// counts it as missed. When the budget runs short, the farthest players miss theirs first.
func (g *game) sendUnreliably(p *peer, data []byte, flags wire.GameFlags) bool {
	seq := p.datagrams.sent
	p.datagrams.sent++
	if !g.budget.affords(p.dist / g.aoi) {
		g.stats.OverBudget++
		return false
	}
	if !p.conn.helloReceived || !p.conn.link.TakesDatagram(len(data)) {
		return false
	}
	return g.sender.send(p, wire.Message{Parts: wire.HasGame, Game: wire.Game{Seq: seq, Flags: flags, Data: data}}, asDatagram)
}

func (g *game) receive(p *peer, m *wire.Message, latency time.Duration, reliable bool) {
	if reliable {
		g.receivePiece(p, m, latency)
		return
	}
	d := &p.datagrams
	if d.isOvertaken(g.now, m) {
		return // it has been counted as missed
	}
	missed := m.Game.Seq - d.next
	d.next = m.Game.Seq + 1
	d.lastStamp = m.Update.Stamp
	d.lastCame = g.now
	g.deliver(p, m, protocol.Event{Data: m.Game.Data, Latency: latency, Missed: int(missed)})
}

func (g *game) receivePiece(p *peer, m *wire.Message, latency time.Duration) {
	data, complete, err := p.inbox.take(&m.Game)
	if err != nil {
		g.stats.Malformed++
		g.sessions.abort(p, protocol.Malformed)
		return
	}
	if complete {
		g.deliver(p, m, protocol.Event{Data: data, Reliable: true, Latency: latency + m.Game.Waited})
	}
	g.delivery.sendReceiptIfDue(p, m.Game.Flags)
}

// deliver hands over the message that m completes. A broadcast belongs to the meeting in which it was sent.
func (g *game) deliver(p *peer, m *wire.Message, e protocol.Event) {
	if m.Game.Flags.Has(wire.Broadcast) && (!p.inView() || m.Update.Meeting != p.meeting.count) {
		return
	}
	e.Kind = protocol.Message
	if e.Far = !p.inView(); e.Far {
		e.Meta = p.meta
	}
	g.view.tell(p, e)
}
