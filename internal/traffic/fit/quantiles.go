package fit

import (
	"gonum.org/v1/gonum/stat"

	"github.com/quon/quon/workload/traffic"
)

// quantilesOf describes sorted values by every percentile, and by ever finer steps into the upper tail,
// where a straight line to the largest value would inflate the mean. Weights may be nil.
func quantilesOf(sorted, weights []float64) *traffic.Distribution {
	var shares []float64
	for percent := range 100 {
		shares = append(shares, float64(percent)/100)
	}
	shares = append(shares, 0.993, 0.995, 0.997, 0.998, 0.999, 0.9993, 0.9995, 0.9997, 0.9998, 0.9999, 0.99995, 0.99999, 1)
	values := make([]float64, len(shares))
	for i, share := range shares {
		values[i] = stat.Quantile(share, stat.Empirical, sorted, weights)
	}
	quantiles := map[float64]float64{}
	for i, value := range values {
		if i == 0 || i == len(values)-1 || value != values[i-1] || value != values[i+1] {
			quantiles[shares[i]] = value
		}
	}
	return &traffic.Distribution{{Quantiles: quantiles}}
}
