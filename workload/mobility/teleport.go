package mobility

import (
	"math"
	"time"

	"github.com/quon/quon/geom"
)

// Teleported returns a mover that is at to at time now, and from there makes the moves that m makes, mirrored at the
// world's edges. A member of a group thereby leaves its group. m must not be used afterwards.
func (f *Field) Teleported(m Mover, now time.Duration, to geom.Point) Mover {
	if earlier, ok := m.(*shifted); ok {
		m = earlier.Mover
	}
	return &shifted{Mover: m, left: m.At(now).Pos, arrived: to.Clamp(f.world), world: f.world}
}

type shifted struct {
	Mover
	left, arrived geom.Point
	world         float64
}

func (s *shifted) At(t time.Duration) geom.Motion {
	m := s.Mover.At(t)
	m.Pos = s.arrived.Add(m.Pos.Sub(s.left))
	m.Pos.X, m.Vel.X = mirror(m.Pos.X, m.Vel.X, s.world)
	m.Pos.Y, m.Vel.Y = mirror(m.Pos.Y, m.Vel.Y, s.world)
	return m
}

// mirror folds a coordinate that is at most one world outside back in.
func mirror(x, v, world float64) (float64, float64) {
	switch {
	case x < 0:
		return math.Abs(x), -v
	case x > world:
		return 2*world - x, -v
	}
	return x, v
}
