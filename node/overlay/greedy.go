package overlay

import (
	"math"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

// greedy is the paper's greedy forwarding: it picks the next hop of a seek.
type greedy struct {
	*env
	table    *table
	avatar   *avatar
	buffer   *buffer
	bindings *bindings
	contacts *contacts
	liveness *liveness
}

// nextHop returns the player nearest the seek's origin, or nil if that is this one.
func (g *greedy) nextHop(r *route) *peer {
	target := r.origin(g.now).Motion.Pos
	here := g.avatar.here()
	own := here.Dist(target)
	best, bestDist := g.closerNeighbor(r, target, own)
	stuck := best == nil && own > g.aoi
	if r.seek.Goal == wire.GoalPlace && (len(r.tried) == 0 || stuck) {
		gain := g.ShortcutGain * g.aoi
		if stuck {
			gain = g.aoi / 2
		}
		if c := g.contacts.nearest(r, target, bestDist-gain); c != nil {
			return c.peer(g.table)
		}
	}
	// The nearest player in the target's quadrant can be farther from the target and still lead there.
	detour := g.bindings.nearest[quadtree.QuadrantOf(here, target)]
	if stuck && !r.revisited && detour != nil && g.canCarry(detour, r, target) && detour.dist < own {
		return detour
	}
	return best
}

// closerNeighbor returns, of those that are closer to the target, the one that leaves the least time to go, its own
// link's delay included. With none, the distance is the one that they had to beat.
func (g *greedy) closerNeighbor(r *route, target geom.Point, own float64) (best *peer, dist float64) {
	limit := own - g.aoi*g.Spot
	if r.seek.Origin.ID == g.config.ID {
		limit = 2 * g.world
	}
	dist = limit
	leastCost := math.Inf(1)
	for _, p := range g.table.linked {
		if d := p.pos.Dist(target); d < limit && g.canCarry(p, r, target) {
			rtt, _ := p.conn.link.Quality()
			if cost := d + min(d/2, g.aoi)*float64(rtt)/float64(g.buffer.rtt/2+1); cost < leastCost {
				best = p
				dist = d
				leastCost = cost
			}
		}
	}
	return best, dist
}

func (g *greedy) canCarry(p *peer, r *route, target geom.Point) bool {
	if p == r.from || !r.mayTry(p.id) || !p.isConfirmed() || p.flags&wire.Seeking != 0 || g.liveness.suspects(p) {
		return false
	}
	return r.seek.Goal < wire.GoalQuadrant || quadtree.QuadrantOf(target, p.pos) == quadtree.Quadrant(r.seek.Goal-wire.GoalQuadrant)
}
