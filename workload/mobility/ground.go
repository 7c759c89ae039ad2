package mobility

import (
	"fmt"
	"math"
)

// groundFinder tells whether y or z is height, in tables that have both: engines differ, and height varies less.
type groundFinder struct {
	needed bool
	y, z   spread
}

func (g *groundFinder) add(t *trackTable) {
	for _, c := range t.coordinates {
		if c.z != nil {
			g.needed = true
			g.y.add(c.y, t.file.metres)
			g.z.add(c.z, t.file.metres)
		}
	}
}

func (g *groundFinder) decide() (yIsHeight bool, notes []string, err error) {
	// Height must vary this many times less than the other axis.
	const margin = 2
	y, z := g.y.deviation(), g.z.deviation()
	evidence := fmt.Sprintf("y varies by %.3g m and z by %.3g m", y, z)
	switch {
	case !g.needed:
		return false, nil, nil
	case margin*z <= y:
		return false, []string{"z is taken for height and the ground is xy, since " + evidence}, nil
	case margin*y <= z:
		return true, []string{"y is taken for height and the ground is xz, since " + evidence}, nil
	}
	return false, nil, fmt.Errorf("%s, so either may be height: set mobility.ground (--movement-ground) to xy or xz", evidence)
}

// spread is a running standard deviation, by Welford's method. Unlike a range, one fall through the floor hardly moves it.
type spread struct{ count, mean, squares float64 }

func (s *spread) add(values []float64, scale float64) {
	for _, v := range values {
		if math.IsNaN(v) {
			continue
		}
		s.count++
		step := v*scale - s.mean
		s.mean += step / s.count
		s.squares += step * (v*scale - s.mean)
	}
}

func (s *spread) deviation() float64 { return math.Sqrt(s.squares / max(s.count, 1)) }
