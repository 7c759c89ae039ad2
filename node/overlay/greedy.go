package overlay

import (
	"slices"

	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

// shortcutGain is how many AoI radii a contact must save to be worth the handshake.
var shortcutGain = 5.0

// nextHop returns the player nearest the seek's origin, or nil if that is this one.
func (o *Overlay) nextHop(r *route) *peer {
	target, here := r.origin(o.now).Motion.Pos, o.here()
	own := here.Dist(target)
	usable := func(p *peer) bool {
		if p == nil || p.id == r.seek.Origin.ID || p == r.from || slices.Contains(r.tried, p.key) {
			return false
		}
		return p.placed && p.flags&wire.Seeking == 0 && !o.suspects(p) &&
			(r.seek.Goal < wire.GoalQuadrant || quadtree.QuadrantOf(target, p.pos) == quadtree.Quadrant(r.seek.Goal-wire.GoalQuadrant))
	}
	// This close, the answer would be the same from anybody closer.
	best, bestDist := (*peer)(nil), own-o.aoi/10
	if r.seek.Origin.ID == o.config.ID {
		bestDist = 2 * o.world
	}
	for _, p := range o.linked {
		if d := p.pos.Dist(target); d < bestDist && usable(p) {
			best, bestDist = p, d
		}
	}
	if r.seek.Goal == wire.GoalPlace && len(r.tried) == 0 {
		if c := o.contacts.nearest(o, target, bestDist-shortcutGain*o.aoi, r.seek.Origin.ID); c != nil {
			return o.peerAt(c)
		}
	}
	// The nearest player in the target's quadrant can be farther from the target and still lead there.
	if detour := o.bindings.nearest[quadtree.QuadrantOf(here, target)]; best == nil && own > o.aoi && !r.revisited &&
		usable(detour) && detour.dist < own {
		return detour
	}
	return best
}
