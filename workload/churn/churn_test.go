package churn

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

var distributions = []string{"", Pareto, Weibull, Exponential}

func TestSessionsHaveTheMeanTailAndGracefulShare(t *testing.T) {
	const n = 200_000
	beyondFiveMeans := map[string]float64{"": math.Pow(3.5, -3), Pareto: math.Pow(3.5, -3), Weibull: math.Exp(-math.Sqrt(10)), Exponential: math.Exp(-5)}
	for _, name := range distributions {
		s, rng := Spec{MeanSession: 100 * time.Minute, Distribution: name, Graceful: 0.3}, rand.New(rand.NewPCG(1, 2))
		var mean, long, polite float64
		for range n {
			length, graceful := s.Session(rng)
			mean += length.Minutes() / n
			if length > 5*s.MeanSession {
				long += 1.0 / n
			}
			if graceful {
				polite += 1.0 / n
			}
		}
		if math.Abs(mean-100) > 2 || math.Abs(long/beyondFiveMeans[name]-1) > 0.1 || math.Abs(polite-0.3) > 0.01 {
			t.Errorf("%q: mean %.1f min, %.4f very long, %.3f graceful", name, mean, long, polite)
		}
	}
}

func TestPlayersLeaveAtASteadyRateFromTheStart(t *testing.T) {
	const slots = 100_000
	for _, name := range distributions {
		s, rng := Spec{MeanSession: time.Hour, Distribution: name}, rand.New(rand.NewPCG(3, 4))
		var leaves [8]float64 // in each quarter of an hour
		for range slots {
			for at, _ := s.Residual(rng); at < 2*time.Hour; {
				leaves[at/(15*time.Minute)]++
				length, _ := s.Session(rng)
				at += length
			}
		}
		for quarter, n := range leaves {
			if math.Abs(n/(slots/4)-1) > 0.04 {
				t.Errorf("%q: %.0f leaves in quarter %d, want about %d", name, n, quarter, slots/4)
			}
		}
	}
}

func TestNobodyLeavesWithoutAMeanSession(t *testing.T) {
	if length, _ := (Spec{}).Residual(rand.New(rand.NewPCG(1, 1))); length != Forever {
		t.Errorf("session of %v", length)
	}
}

func TestBadSpecsAreRefused(t *testing.T) {
	for _, s := range []Spec{{MeanSession: -1}, {Distribution: "normal"}, {Graceful: 1.5}, {Graceful: math.NaN()}} {
		if s.Validate() == nil {
			t.Errorf("%+v was accepted", s)
		}
	}
}
