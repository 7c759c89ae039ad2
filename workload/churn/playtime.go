package churn

import (
	"math/rand/v2"
	"time"
)

// Model draws the stays of a population. Spec is one.
type Model interface {
	Session(rng *rand.Rand) (length time.Duration, graceful bool)
	Residual(rng *rand.Rand) (length time.Duration, graceful bool)
}

// PlayTime draws a whole stay from some other distribution, such as a traffic profile's.
type PlayTime func(*rand.Rand) time.Duration

// Or returns the spec if it sets a mean session or p is nil. Otherwise stays are p's, and only the goodbyes the spec's.
func (s Spec) Or(p PlayTime) Model {
	if s.SetsMean() || p == nil {
		return s
	}
	return borrowed{p, s.Graceful}
}

type borrowed struct {
	draw     PlayTime
	graceful float64
}

func (b borrowed) Session(rng *rand.Rand) (length time.Duration, graceful bool) {
	return b.draw(rng), rng.Float64() < b.graceful
}

// Residual takes a random moment of many stays laid end to end, so a long stay is likelier to be the one in progress.
func (b borrowed) Residual(rng *rand.Rand) (length time.Duration, graceful bool) {
	var stays [128]float64
	moment := 0.0
	for i := range stays {
		stays[i] = float64(b.draw(rng))
		moment += stays[i]
	}
	moment *= rng.Float64()
	for _, stay := range stays {
		if moment <= stay {
			break
		}
		moment -= stay
	}
	return time.Duration(moment), rng.Float64() < b.graceful
}
