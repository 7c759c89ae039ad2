package churn

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func shortOrLong(rng *rand.Rand) time.Duration { return time.Duration(1+8*rng.IntN(2)) * time.Second }

func TestABorrowedPlayTimeStartsInItsSteadyState(t *testing.T) {
	const n = 10_000
	model, rng := Spec{Graceful: 0.3}.Or(shortOrLong), rand.New(rand.NewPCG(1, 2))
	var whole, left, polite float64
	for range n {
		session, _ := model.Session(rng)
		residual, graceful := model.Residual(rng)
		whole += session.Seconds() / n
		left += residual.Seconds() / n
		if graceful {
			polite += 1.0 / n
		}
	}
	// What is left of a stay averages E[X²]/2E[X].
	if math.Abs(whole-5) > 0.15 || math.Abs(left-4.1) > 0.15 || math.Abs(polite-0.3) > 0.02 {
		t.Errorf("stays of %.2f s, with %.2f s left, %.2f of them graceful", whole, left, polite)
	}
}

func TestAMeanSessionWinsOverABorrowedPlayTime(t *testing.T) {
	for _, s := range []Spec{{MeanSession: time.Hour}, {MeanGiven: true}} {
		if s.Or(shortOrLong) != Model(s) {
			t.Errorf("%+v gave way", s)
		}
	}
}
