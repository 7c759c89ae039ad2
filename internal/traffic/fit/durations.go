package fit

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/quon/quon/workload/traffic"
)

// Durations sums up lengths of time, in seconds.
type Durations struct {
	Count  int     `json:"count"`
	Mean   float64 `json:"mean"`
	Median float64 `json:"median"`
	P90    float64 `json:"p90"`
	Max    float64 `json:"max"`
	// Brief is the share that last at most two minutes.
	Brief float64 `json:"share_within_2_min"`

	sorted []float64
}

// durationsOf needs at least one length.
func durationsOf(seconds []float64) *Durations {
	slices.Sort(seconds)
	return &Durations{
		Count:  len(seconds),
		Mean:   stat.Mean(seconds, nil),
		Median: stat.Quantile(0.5, stat.Empirical, seconds, nil),
		P90:    stat.Quantile(0.9, stat.Empirical, seconds, nil),
		Max:    seconds[len(seconds)-1],
		Brief:  stat.CDF(120, stat.Empirical, seconds, nil),
		sorted: seconds,
	}
}

// distribution lasts at least a second: a log kept in whole minutes holds lengths of 0, which no player has.
func (d *Durations) distribution() *traffic.Distribution {
	quantiles := quantilesOf(d.sorted, nil)
	(*quantiles)[0].Min = 1
	return quantiles
}
