package experiment

import (
	"testing"

	"github.com/quon/quon/internal/score"
)

func TestHistogramKeepsTheMeanOfValuesBeyondItsLastBin(t *testing.T) {
	var h histogram
	for bins := range 99 {
		h.add(float64(bins + 1))
	}
	h.add(95050)
	if got, want := h.summary(0.5), (score.Latency{Mean: 500, P50: 25, P99: 49.5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestHistogramGivesFarQuantilesWithinAPercent(t *testing.T) {
	var h histogram
	h.add(95050)
	if got := h.summary(1).P99; got < 0.99*95050 || got > 1.01*95050 {
		t.Errorf("the p99 of 95050 is %v", got)
	}
}
