package experiment

import (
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
		"cut short early": {slices.Repeat([]float64{0.5}, 100), score.Tail{Mean: 1.59, P99: 2}},
		"one slow":        {[]float64{20}, score.Tail{Mean: 1.29, P99: 9}},
		"two slow":        {[]float64{20, 20}, score.Tail{Mean: 1.49, P99: score.Unknown()}},
	} {
		j := joins{seconds: slices.Clone(finished), unfinished: c.unfinished}
		var res score.Result
		j.finish(0, &res)
		if got := res.Join; got.Mean != c.want.Mean || got.P99 != c.want.P99 && (got.P99.Known() || c.want.P99.Known()) {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}
