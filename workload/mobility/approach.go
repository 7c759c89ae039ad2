package mobility

import (
	"time"

	"github.com/quon/quon/geom"
)

// approach walks straight to where another mover starts, and then becomes it.
type approach struct {
	start   geom.Motion
	end     geom.Point
	arrival time.Duration
	then    Mover
}

func newApproach(from geom.Point, then Mover, speed float64) *approach {
	end := then.At(0).Pos
	arrival := seconds(from.Dist(end) / speed)
	return &approach{geom.Motion{Pos: from, Vel: withLength(end.Sub(from), speed)}, end, arrival, then}
}

func (a *approach) At(t time.Duration) geom.Motion {
	if t >= a.arrival {
		return a.then.At(t - a.arrival)
	}
	return geom.Motion{Pos: between(a.start.After(t).Pos, a.start.Pos, a.end), Vel: a.start.Vel}
}
