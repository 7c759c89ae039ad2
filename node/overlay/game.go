package overlay

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

// The errors of Send and Broadcast.
var (
	ErrNotNeighbor = errors.New("not a neighbour")
	ErrTooLarge    = errors.New("message too large")
	ErrBacklog     = errors.New("the neighbour is not keeping up")
)

const (
	// messageHold keeps the sender of a message in view, so that no message comes outside enter and leave.
	messageHold = 2 * time.Second
	// maxEarlyBytes bounds what waits for a reliable message that took a duplicate link.
	maxEarlyBytes = 256 << 10
)

// gameSequence numbers a session's messages. A stream keeps order by itself, but a session may change links.
type gameSequence struct {
	sentReliable, sentUnreliable uint16
	nextReliable, nextUnreliable uint16
	early                        []wire.Game
	earlyBytes                   int
	// skipped is set when a reliable broadcast passed the peer by, and following once one of its own has
	// been delivered since it came into view.
	skipped, following bool
}

func checkSize(data []byte, reliable bool) error {
	if limit, kind := wire.MaxReliable, "reliable"; len(data) > wire.MaxUnreliable {
		if !reliable {
			limit, kind = wire.MaxUnreliable, "unreliable"
		}
		if len(data) > limit {
			return fmt.Errorf("%w: %d bytes, and the limit for %s messages is %d", ErrTooLarge, len(data), kind, limit)
		}
	}
	return nil
}

// Broadcast sends a payload to every player in the AoI, and returns how many copies went out.
// When the upload budget runs short, the farthest players miss unreliable ones first.
func (o *Overlay) Broadcast(now time.Duration, data []byte, reliable bool) (copies int, err error) {
	if err := checkSize(data, reliable); err != nil {
		return 0, err
	}
	o.now = now
	o.crowd.top(now)
	for _, p := range o.linked {
		if !o.hears(p) {
			p.game.skipped = p.game.skipped || reliable
			continue
		}
		if o.sendGame(p, wire.Game{Data: data, Resumed: reliable && p.game.skipped}, reliable) {
			copies++
		}
		p.game.skipped = p.game.skipped && !reliable
	}
	return copies, nil
}

// Send sends a payload to one neighbour, whatever its roles.
func (o *Overlay) Send(now time.Duration, to wire.ID, data []byte, reliable bool) error {
	if err := checkSize(data, reliable); err != nil {
		return err
	}
	o.now = now
	o.crowd.top(now)
	p := o.peers[to]
	if p == nil || (p.roles == 0 && !p.inView) {
		return fmt.Errorf("%s is %w", to, ErrNotNeighbor)
	}
	if !o.sendGame(p, wire.Game{Data: data}, reliable) && reliable {
		return ErrBacklog
	}
	return nil
}

func (o *Overlay) sendGame(p *peer, game wire.Game, reliable bool) bool {
	seq := &p.game.sentUnreliable
	if reliable {
		seq = &p.game.sentReliable
	}
	game.Seq = *seq
	o.out.Game = game
	*seq++
	if !reliable && !o.crowd.affords(p.dist/o.aoi) {
		o.stats.OverBudget++
		return false
	}
	o.out.Parts |= wire.HasGame
	return o.send(p, reliable)
}

func (o *Overlay) receiveGame(p *peer, game wire.Game, reliable bool, latency time.Duration) {
	g := &p.game
	if !reliable {
		// One that was overtaken has been counted as missed already, and is stale: it is dropped.
		if missed := int16(game.Seq - g.nextUnreliable); missed >= 0 {
			g.nextUnreliable = game.Seq + 1
			o.deliver(p, game.Data, false, latency, int(missed))
		}
		return
	}
	if game.Seq != g.nextReliable {
		game.Data = slices.Clone(game.Data)
		g.early = append(g.early, game)
		if g.earlyBytes += len(game.Data) + wire.MaxUnreliable; g.earlyBytes > maxEarlyBytes {
			o.stats.Malformed++
			o.closeSession(p) // the application sees a leave rather than a gap
		}
		return
	}
	for {
		g.nextReliable++
		// At the edge the two sides may disagree on who is in view. Between an enter and a leave there is no gap.
		if game.Resumed && g.following {
			o.hide(p)
		}
		o.deliver(p, game.Data, true, latency, 0)
		g.following = true
		i := slices.IndexFunc(g.early, func(early wire.Game) bool { return early.Seq == g.nextReliable })
		if i < 0 {
			return
		}
		game = g.early[i]
		g.early, g.earlyBytes = slices.Delete(g.early, i, i+1), g.earlyBytes-len(game.Data)-wire.MaxUnreliable
	}
}

func (o *Overlay) deliver(p *peer, data []byte, reliable bool, latency time.Duration, missed int) {
	p.viewHeld, p.needed = o.now+messageHold, max(p.needed, o.now)
	if !p.inView {
		o.show(p)
	}
	e := o.event(Message, p)
	e.Data, e.Reliable, e.Latency, e.Missed = data, reliable, latency, missed
	o.driver.Event(e)
}
