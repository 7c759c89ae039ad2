package experiment

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/quon/quon/internal/score"
)

// joinTimes is the estimate of Kaplan and Meier: a join that was cut short would have fared as those that waited
// longer. So failed joins cannot improve the figures by dropping out. It sorts both lists of waits.
func joinTimes(finished, unfinished []float64) score.Tail {
	times := score.Tail{Mean: score.Unknown(), P99: score.Unknown()}
	if len(finished) == 0 {
		return times
	}
	slices.Sort(finished)
	slices.Sort(unfinished)
	const rounding = 1e-9
	var mean float64
	waitingShare := 1.0
	for done, wait := range finished {
		cutShort, _ := slices.BinarySearch(unfinished, wait)
		share := waitingShare / float64(len(finished)-done+len(unfinished)-cutShort)
		mean += share * wait
		waitingShare -= share
		if !times.P99.Known() && waitingShare <= 0.01+rounding {
			times.P99 = score.Figure(wait)
		}
	}
	// Nothing shows how long the rest need: at least the longest wait, and long if much waiting finished few joins.
	if len(unfinished) > 0 {
		waitPerJoin := (floats.Sum(finished) + floats.Sum(unfinished)) / float64(len(finished))
		mean += waitingShare * max(slices.Max(unfinished), waitPerJoin)
	}
	times.Mean = score.Figure(mean)
	return times
}
