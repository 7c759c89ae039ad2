package mobility

import (
	"time"

	"github.com/quon/quon/geom"
)

// terrain says where the waypoints of a walk lie.
type terrain interface {
	// anchor is the waypoint at which a block of time begins.
	anchor(k key, block int64) geom.Point
	// waypoint draws the one after from, on a walk that must end at goal after left more metres.
	waypoint(d *draws, from, goal geom.Point, left float64) geom.Point
}

// waypointWalk walks from waypoint to waypoint at constant speed.
//
// Time is cut into blocks, each of which starts at an anchor that follows from its number alone. One leg near the
// end of a block is cut short, so that the walk reaches the next anchor exactly on time. Any moment is therefore at
// most one block of legs away, and a random phase starts each walk in its stationary state.
type waypointWalk struct {
	terrain      terrain
	key          key
	speed        float64
	block, phase time.Duration

	number   int64 // of the current block; -1 before the first
	draws    draws
	goal     geom.Point
	from, to geom.Point
	heading  geom.Point // unit vector
	// start and end are the metres walked in this block at from and at to.
	start, end float64
	homing     bool // the next leg must go to goal
}

func newWaypointWalk(t terrain, k key, speed float64, block time.Duration) *waypointWalk {
	return &waypointWalk{terrain: t, key: k, speed: speed, block: block, phase: k.phase(block), number: -1}
}

// blockFor gives an area about 60 legs a block, so that the shortened one hardly shows in any statistic.
func blockFor(extent, speed float64) time.Duration {
	return seconds(32 * extent / speed)
}

func (r *waypointWalk) At(t time.Duration) geom.Motion {
	t = max(t, 0) + r.phase
	walked := (t % r.block).Seconds() * r.speed
	if number := int64(t / r.block); number != r.number || walked < r.start {
		r.begin(number)
	}
	for walked >= r.end && r.end < r.length() {
		r.turn()
	}
	pos := r.from.Add(r.heading.Scale(walked - r.start))
	return geom.Motion{Pos: between(pos, r.from, r.to), Vel: r.heading.Scale(r.speed)}
}

func (r *waypointWalk) length() float64 { return r.block.Seconds() * r.speed }

func (r *waypointWalk) begin(number int64) {
	r.number, r.draws = number, r.key.draws(number)
	r.to, r.goal = r.terrain.anchor(r.key, number), r.terrain.anchor(r.key, number+1)
	r.start, r.end, r.homing = 0, 0, false
}

// turn starts the next leg.
func (r *waypointWalk) turn() {
	if r.end >= r.length() {
		r.begin(r.number + 1)
	}
	r.from, r.start = r.to, r.end
	if r.homing {
		r.to, r.end = r.goal, r.length()
		r.heading = withLength(r.to.Sub(r.from), 1)
		return
	}
	left := r.length() - r.start
	r.to = r.terrain.waypoint(&r.draws, r.from, r.goal, left)
	r.heading = withLength(r.to.Sub(r.from), 1)
	leg := r.from.Dist(r.to)
	if leg+r.to.Dist(r.goal) >= left {
		// Stop on the ellipse whose foci are from and goal: the detour then takes exactly what is left.
		direct := r.goal.Sub(r.from)
		if slack := left - direct.Dot(r.heading); slack > 0 {
			leg = min(leg, max(0, (left*left-direct.Dot(direct))/(2*slack)))
		}
		r.to, r.homing = between(r.from.Add(r.heading.Scale(leg)), r.from, r.to), true
	}
	r.end = r.start + leg
}
