package overlay

import (
	"bytes"
	"iter"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// EventKind says what an Event is about.
type EventKind uint8

// For each peer the application sees one Enter, then moves and messages, then one Leave.
const (
	Enter EventKind = iota + 1
	// Move is a change of course, of position against the prediction, or of metadata.
	Move
	Message
	Leave
)

// Event is news of one peer.
type Event struct {
	Kind   EventKind
	Peer   wire.ID
	Motion geom.Motion
	// Meta is set on Enter, and on the Move that reports a change. It is never changed in place.
	Meta map[string]string

	// The rest is for messages. Missed counts the unreliable ones lost just before this one.
	Data     []byte
	Reliable bool
	Latency  time.Duration
	Missed   int
}

// Neighbor is a player with at least one role, or in view.
type Neighbor struct {
	ID     wire.ID
	Motion geom.Motion
	Roles  wire.Roles
	InView bool
	Meta   map[string]string
	Link   Link
}

// Neighbors yields the neighbours, as predicted for a time. Each was heard from directly within FailureTimeout.
func (o *Overlay) Neighbors(at time.Duration) iter.Seq[Neighbor] {
	return func(yield func(Neighbor) bool) {
		for _, p := range o.linked {
			if (p.roles != 0 || p.inView) && !yield(Neighbor{p.id, o.shown(p, at), p.roles, p.inView, p.meta, p.conn.link}) {
				return
			}
		}
	}
}

func (o *Overlay) shown(p *peer, at time.Duration) geom.Motion {
	m := p.motionAt(at)
	m.Pos = m.Pos.Clamp(o.world)
	return m
}

func (o *Overlay) event(kind EventKind, p *peer) Event {
	return Event{Kind: kind, Peer: p.id, Motion: o.shown(p, o.now)}
}

func (o *Overlay) describe(kind EventKind, p *peer) {
	e := o.event(kind, p)
	e.Meta = p.meta
	o.driver.Event(e)
}

func (o *Overlay) show(p *peer) {
	p.inView, p.game.following = true, false
	o.describe(Enter, p)
}

func (o *Overlay) hide(p *peer) {
	if p.inView {
		p.inView = false
		o.driver.Event(o.event(Leave, p))
	}
}

// SetMeta tells all neighbours, present and future, of the player's encoded metadata. It keeps the slice.
func (o *Overlay) SetMeta(now time.Duration, meta []byte) {
	if bytes.Equal(meta, o.meta) {
		return
	}
	o.now, o.meta = now, meta
	for _, p := range o.linked {
		if p.conn.helloSent {
			o.out.Parts |= wire.HasMeta
			o.out.Meta = meta
			o.send(p, true)
		}
	}
}

func (o *Overlay) receiveMeta(p *peer, meta []byte) {
	if p.meta = wire.DecodeMeta(meta); p.meta == nil {
		p.meta = map[string]string{}
	}
	if p.inView {
		o.describe(Move, p)
	}
}
