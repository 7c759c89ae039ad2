package series

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestKSAgreesWithTheTwoSampleDistance(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func() []float64 {
		values := make([]float64, 1+rng.IntN(40))
		for i := range values {
			values[i] = float64(rng.IntN(8))
		}
		slices.Sort(values)
		return values
	}
	for range 500 {
		a, b := draw(), draw()
		got := KS(a, func(x float64) float64 { return stat.CDF(x, stat.Empirical, b, nil) }, 0)
		if want := stat.KolmogorovSmirnov(a, nil, b, nil); math.Abs(got-want) > 1e-9 {
			t.Fatalf("%v and %v: got %v, want %v", a, b, got, want)
		}
	}
}

func TestKSForgivesOnlyTheTolerance(t *testing.T) {
	always50 := func(x float64) float64 { return stat.CDF(x, stat.Empirical, []float64{50}, nil) }
	if got := KS([]float64{49.1, 50, 50.9, 51.2}, always50, 1); got != 0.25 {
		t.Errorf("got %v, want the one gap in four that is further off", got)
	}
}

func TestAutocorrelationStaysWithinFlows(t *testing.T) {
	r := Autocorrelation(2, []float64{1, 3, 1, 3}, []float64{101, 103, 101, 103})
	if !slices.Equal(r, []float64{1, -0.75, 0.5}) {
		t.Errorf("got %v", r)
	}
	if r := Autocorrelation(2, []float64{5, 5, 5}); !slices.Equal(r, []float64{1, 0, 0}) {
		t.Errorf("a constant flow gave %v", r)
	}
}

func TestFitExponentialFindsTheDecay(t *testing.T) {
	curve := make([]float64, 251)
	for lag := range curve {
		curve[lag] = math.Exp(-float64(lag) / 12)
	}
	if decay := FitExponential(curve); math.Abs(decay-12) > 0.1 {
		t.Errorf("got %v, want 12", decay)
	}
}
