package overlay

import (
	"math"
	"slices"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

// shortcutGain is how many AoI radii a contact must save to be worth the handshake.
const shortcutGain = 5

// nextHop returns the player nearest the seek's origin, or nil if that is this one.
func (o *Overlay) nextHop(r *route) *peer {
	target, here := r.origin(o.now).Motion.Pos, o.here()
	own := here.Dist(target)
	// Near the end of the way, a player that is still linking up would give a poorer answer than this one.
	unfit := wire.Seeking
	if own <= o.aoi && o.join.ready {
		unfit |= wire.Arriving
	}
	usable := func(p *peer) bool {
		if p == nil || p == r.from || !r.mayTry(p.id) {
			return false
		}
		return p.placed && p.flags&unfit == 0 && !o.suspects(p) &&
			(r.seek.Goal < wire.GoalQuadrant || quadtree.QuadrantOf(target, p.pos) == quadtree.Quadrant(r.seek.Goal-wire.GoalQuadrant))
	}
	// This close, the answer would be the same from anybody closer.
	best, bestDist := (*peer)(nil), own-o.aoi/10
	if r.seek.Origin.ID == o.config.ID {
		bestDist = 2 * o.world
	}
	// Of those that are closer, the one that leaves the least time to go, its own link's delay included.
	closer, leastCost := bestDist, math.Inf(1)
	for _, p := range o.linked {
		if d := p.pos.Dist(target); d < closer && usable(p) {
			rtt, _ := p.conn.link.Quality()
			if cost := d + min(d/2, o.aoi)*float64(rtt)/float64(o.timing.rtt/2+1); cost < leastCost {
				best, bestDist, leastCost = p, d, cost
			}
		}
	}
	stuck := best == nil && own > o.aoi
	if r.seek.Goal == wire.GoalPlace && (len(r.tried) == 0 || stuck) {
		gain := shortcutGain * o.aoi
		if stuck {
			gain = o.aoi / 2
		}
		if p := o.shortcut(r, target, bestDist-gain); p != nil {
			return p
		}
	}
	// The nearest player in the target's quadrant can be farther from the target and still lead there.
	if detour := o.bindings.nearest[quadtree.QuadrantOf(here, target)]; stuck && !r.revisited && usable(detour) && detour.dist < own {
		return detour
	}
	return best
}

// shortcut returns the unlinked player nearest to target, if one is surely within limit of it.
func (o *Overlay) shortcut(r *route, target geom.Point, limit float64) (best *peer) {
	for _, p := range o.hints {
		if d := p.motionAt(o.now).Pos.Dist(target); d < limit && o.vouchesFor(p) && r.mayTry(p.id) {
			best, limit = p, d
		}
	}
	var nearest *contact
	for i := 0; limit > 0 && i < len(o.contacts.all); i++ {
		c := &o.contacts.all[i]
		if pos, doubt := o.locate(c); pos.Dist(target)+doubt < limit && r.mayTry(c.id) && o.isFree(c) {
			nearest, limit = c, pos.Dist(target)+doubt
		}
	}
	if nearest != nil {
		return o.peerAt(nearest)
	}
	return best
}

func (r *route) mayTry(id wire.ID) bool {
	return id != r.seek.Origin.ID && id.Key() != r.seek.Avoid && !slices.Contains(r.tried, id.Key())
}
