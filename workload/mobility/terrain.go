package mobility

import (
	"time"

	"github.com/quon/quon/geom"
)

// square spreads waypoints evenly over a world of that side: the random waypoint model.
type square float64

func newWaypoints(k key, world, speed float64) *waypointWalk {
	return newWaypointWalk(square(world), k, speed, blockFor(world, speed))
}

func (s square) anywhere(d *draws) geom.Point {
	return geom.Point{X: d.unit() * float64(s), Y: d.unit() * float64(s)}
}

func (s square) anchor(k key, block int64) geom.Point { return drawAnchor(k, block, s.anywhere) }

func (s square) waypoint(d *draws, _, _ geom.Point, _ float64) geom.Point { return s.anywhere(d) }

func drawAnchor(k key, block int64, anywhere func(*draws) geom.Point) geom.Point {
	d := k.child(anchorStream).draws(block)
	return anywhere(&d)
}

// disc spreads waypoints evenly around a point.
type disc struct {
	centre geom.Point
	radius float64
}

func (c disc) anywhere(d *draws) geom.Point { return c.centre.Add(d.inDisc(c.radius)) }

func (c disc) anchor(k key, block int64) geom.Point { return drawAnchor(k, block, c.anywhere) }

func (c disc) waypoint(d *draws, _, _ geom.Point, _ float64) geom.Point { return c.anywhere(d) }

// travelChance is how often a leg leaves its hotspot. By default, players then spend about a fifth of their time on the road.
const travelChance = 0.02

// hotspots keeps waypoints in the nearest of several discs, with a rare trip to another.
type hotspots []disc

func newHotspots(k key, count int, radius, world float64) *hotspots {
	d := k.draws(0)
	spots := make(hotspots, count)
	for i := range spots {
		spots[i] = disc{square(world - 2*radius).anywhere(&d).Add(geom.Point{X: radius, Y: radius}), radius}
	}
	return &spots
}

func (h *hotspots) anywhere(d *draws) geom.Point { return (*h)[d.below(len(*h))].anywhere(d) }

func (h *hotspots) anchor(k key, block int64) geom.Point { return drawAnchor(k, block, h.anywhere) }

func (h *hotspots) waypoint(d *draws, from, _ geom.Point, _ float64) geom.Point {
	if d.unit() < travelChance {
		return h.anywhere(d)
	}
	nearest := (*h)[0]
	for _, spot := range *h {
		if spot.centre.Dist2(from) < nearest.centre.Dist2(from) {
			nearest = spot
		}
	}
	return nearest.anywhere(d)
}

const (
	zigzagBlock = time.Minute
	// zigzagDrift is the share of an erratic player's speed that gets it anywhere.
	zigzagDrift = 0.15
)

// zigzag makes legs of about a second in random directions. Its anchors follow a slow random waypoint walk.
type zigzag struct {
	drift        *waypointWalk
	world, speed float64
}

func newErratic(k key, world, speed float64) *waypointWalk {
	// The floor keeps the drift's block within a time.Duration.
	drift := newWaypoints(k.child(anchorStream), world, max(speed*zigzagDrift, minSpeed/2))
	return newWaypointWalk(&zigzag{drift, world, speed}, k, speed, zigzagBlock)
}

func (z *zigzag) anchor(_ key, block int64) geom.Point {
	return z.drift.At(time.Duration(block) * zigzagBlock).Pos
}

func (z *zigzag) waypoint(d *draws, from, goal geom.Point, left float64) geom.Point {
	// Leaning toward the goal as time runs out avoids a long straight dash at the end of the block.
	lean := goal.Sub(from).Scale(2.5 / left)
	return from.Add(withLength(d.direction().Add(lean), z.speed*(0.5+d.unit()))).Clamp(z.world)
}
