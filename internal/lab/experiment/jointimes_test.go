package experiment

import (
	"math"
	"slices"
	"testing"

	"github.com/quon/quon/internal/score"
)

func TestUnfinishedJoinsCountByHowLongTheyWaited(t *testing.T) {
	finished := append(slices.Repeat([]float64{1}, 98), 9, 2)
	for name, c := range map[string]struct {
		unfinished []float64
		want       score.Tail
	}{
		"none":            {nil, score.Tail{Mean: 1.09, P99: 2}},
		"cut short early": {slices.Repeat([]float64{0.5}, 100), score.Tail{Mean: 1.09, P99: 2}},
		"one slow":        {[]float64{20}, score.Tail{Mean: 129.0 / 101, P99: 9}},
		"most fail":       {slices.Repeat([]float64{10}, 100), score.Tail{Mean: (1.09 + 11.09) / 2, P99: score.Unknown()}},
		"two slow":        {[]float64{20, 20}, score.Tail{Mean: 149.0 / 102, P99: score.Unknown()}},
	} {
		got := joinTimes(finished, c.unfinished)
		if !(math.Abs(float64(got.Mean-c.want.Mean)) < 1e-9) || got.P99 != c.want.P99 && (got.P99.Known() || c.want.P99.Known()) {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}
