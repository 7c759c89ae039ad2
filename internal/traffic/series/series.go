// Package series compares measured sizes and gaps with a model.
package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// KS returns the Kolmogorov-Smirnov distance between a sample and a distribution, which may have atoms.
// Each value may be off by tolerance, as gaps are by a timer's error.
func KS(sample []float64, cdf func(float64) float64, tolerance float64) float64 {
	// Without this, a gap of 50.000000001 ms would be the whole atom away from a constant 50 ms.
	const rounding = 1e-6
	sorted := slices.Sorted(slices.Values(sample))
	n := float64(len(sorted))
	distance := 0.0
	for i, x := range sorted {
		if i == 0 || sorted[i-1] != x {
			distance = max(distance, cdf(x-tolerance-rounding)-float64(i)/n)
		}
		if i == len(sorted)-1 || sorted[i+1] != x {
			distance = max(distance, float64(i+1)/n-cdf(x+tolerance+rounding))
		}
	}
	return distance
}

// Autocorrelation returns the correlation at each lag from 0 to maxLag. It is taken within each flow and
// averaged by length, since pooling would pass off the differences between players as memory.
// A flow that never varies counts as having none.
func Autocorrelation(maxLag int, flows ...[]float64) []float64 {
	correlation := make([]float64, maxLag+1)
	total := 0.0
	for _, flow := range flows {
		centred := slices.Clone(flow)
		floats.AddConst(-stat.Mean(flow, nil), centred)
		n, spread := len(flow), floats.Dot(centred, centred)
		total += float64(n)
		for lag := 1; spread > 0 && lag <= min(maxLag, n-1); lag++ {
			correlation[lag] += float64(n) * floats.Dot(centred[lag:], centred[:n-lag]) / spread
		}
	}
	floats.Scale(1/max(total, 1), correlation)
	correlation[0] = 1
	return correlation
}

// FitExponential returns the decay, in packets, for which exp(-lag/decay) is nearest to an autocorrelation
// by least squares. A Markov process follows that curve; a longer memory stays above its tail.
func FitExponential(correlation []float64) (decay float64) {
	least := math.Inf(1)
	for _, candidate := range floats.LogSpan(make([]float64, 2000), 0.05, 5000) {
		squares := 0.0
		for lag, r := range correlation {
			miss := r - math.Exp(-float64(lag)/candidate)
			squares += miss * miss
		}
		if squares < least {
			least, decay = squares, candidate
		}
	}
	return decay
}
