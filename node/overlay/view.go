package overlay

import (
	"bytes"
	"iter"
	"maps"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// Neighbors yields the neighbours, as predicted for a time. Each was heard from directly within FailureTimeout.
func (o *Overlay) Neighbors(at time.Duration) iter.Seq[Neighbor] {
	return func(yield func(Neighbor) bool) {
		for _, p := range o.linked {
			if !p.isNeighbor() {
				continue
			}
			n := Neighbor{
				ID: p.id, Motion: o.shown(p, at), Roles: p.roles, InView: p.inView, Meta: p.meta, Link: p.conn.link,
				Age: max(at-p.heard, 0), Backlog: p.outbox.backlog,
			}
			if !yield(n) {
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

// SetMeta tells all neighbours, present and future, of the player's encoded metadata. It keeps the slice.
func (o *Overlay) SetMeta(now time.Duration, meta []byte) {
	if bytes.Equal(meta, o.meta) {
		return
	}
	o.now, o.meta = now, meta
	for _, p := range o.linked {
		if p.conn.helloSent {
			o.sendMeta(p)
		}
	}
}

func (o *Overlay) sendMeta(p *peer) {
	o.out.Parts |= wire.HasMeta
	o.out.Meta = o.meta
	o.send(p, true)
}

func (o *Overlay) receiveMeta(p *peer, meta []byte) {
	before := p.meta
	if p.meta = wire.DecodeMeta(meta); p.meta == nil {
		p.meta = map[string]string{}
	}
	if p.inView && !maps.Equal(p.meta, before) {
		o.describe(Move, p)
	}
}
