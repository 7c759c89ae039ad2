// Package churn draws how long players stay and how they go.
package churn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// The distributions of play time.
const (
	// Pareto is the shifted form with shape 3, which starts at zero: many short visits and a few very long ones.
	Pareto = "pareto"
	// Weibull has shape 0.5.
	Weibull     = "weibull"
	Exponential = "exponential"
)

// DefaultGraceful is the share of leaves that the QuON evaluation made graceful.
const DefaultGraceful = 0.5

// Forever is the session of a player who never leaves. It can be added to today's Unix time without overflow.
const Forever = 100 * 365 * 24 * time.Hour

const paretoShape = 3

// Spec describes the sessions of a population.
type Spec struct {
	// MeanSession is the mean play time. At zero, nobody leaves.
	MeanSession time.Duration
	// Distribution is Pareto, Weibull or Exponential. Empty means Pareto.
	Distribution string
	// Graceful is the share of players who say goodbye. The others vanish.
	Graceful float64
	// MeanGiven tells a MeanSession of zero that was asked for from one that was left out.
	MeanGiven bool
}

// SetsMean reports whether the spec says how long players stay, be it for ever.
func (s Spec) SetsMean() bool { return s.MeanGiven || s.MeanSession != 0 }

// Validate checks the spec.
func (s Spec) Validate() error {
	switch {
	case s.MeanSession != 0 && s.MeanSession < time.Second:
		return fmt.Errorf("mean session %v must be at least 1s, or 0 for no churn", s.MeanSession)
	case s.Distribution != "" && s.Distribution != Pareto && s.Distribution != Weibull && s.Distribution != Exponential:
		return fmt.Errorf("unknown distribution %q: use %s, %s or %s", s.Distribution, Pareto, Weibull, Exponential)
	case !(s.Graceful >= 0 && s.Graceful <= 1):
		return fmt.Errorf("graceful share %v must be from 0 to 1", s.Graceful)
	}
	return nil
}

// Session draws the stay of a player who has just arrived.
func (s Spec) Session(rng *rand.Rand) (length time.Duration, graceful bool) {
	e := rng.ExpFloat64()
	switch s.Distribution {
	case Exponential:
		return s.finish(e, rng)
	case Weibull:
		return s.finish(e*e/2, rng)
	}
	return s.finish((paretoShape-1)*math.Expm1(e/paretoShape), rng)
}

// Residual draws what is left of the stay of a player who is already there. Those present at any moment are mostly
// the long stayers, so starting a run with Session instead would begin it with a wave of leaves.
func (s Spec) Residual(rng *rand.Rand) (length time.Duration, graceful bool) {
	switch s.Distribution {
	case Exponential:
		return s.Session(rng)
	case Weibull:
		gamma := rng.ExpFloat64() + rng.ExpFloat64()
		return s.finish(gamma*gamma/2, rng)
	}
	return s.finish((paretoShape-1)*math.Expm1(rng.ExpFloat64()/(paretoShape-1)), rng)
}

// finish scales a length given in mean sessions.
func (s Spec) finish(means float64, rng *rand.Rand) (length time.Duration, graceful bool) {
	length = Forever
	if s.MeanSession > 0 {
		length = max(1, time.Duration(min(means*float64(s.MeanSession), float64(Forever))))
	}
	return length, rng.Float64() < s.Graceful
}
