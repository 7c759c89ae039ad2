package overlay

import "github.com/quon/quon/node/wire"

// This file is how the paper finds players: it pushes what a neighbour might need, without being asked.

// queueBindingList is the binding exchange: every move tells binding and soft-state neighbours of the others.
func (o *Overlay) queueBindingList(p *peer) {
	for _, binding := range o.bindings.nearest {
		p.offer(binding)
	}
}

// notifyNeighbors is mutual notification: a neighbour is told of each other one that has just come within
// its buffered AoI. Only binding and soft-state neighbours are watched, so that a crowd does not tell each
// of its members the same thing; a new neighbour is told everything once.
func (o *Overlay) notifyNeighbors() {
	if o.asks {
		return
	}
	radius := o.aoi + o.buffer(0)
	for _, p := range o.linked {
		if !p.placed || p.flags&wire.Seeking != 0 || (p.wasNotified && !exchanges(p)) {
			continue
		}
		for _, other := range o.linked {
			wasNear := p.wasNotified && other.wasNotified && other.notified.Dist2(p.notified) <= radius*radius
			if other.placed && !wasNear && other.pos.Dist2(p.pos) <= radius*radius {
				p.offer(other)
			}
		}
	}
	for _, p := range o.linked {
		p.notified, p.wasNotified = p.pos, p.placed && p.flags&wire.Seeking == 0
	}
}
