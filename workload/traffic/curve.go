package traffic

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

// curve is a distribution of one number.
type curve interface {
	CDF(x float64) float64
	Quantile(p float64) float64
}

// family is a named distribution of two parameters.
type family struct {
	key, first, second string
	parameters         func(Term) map[string]float64
	rule               string
	build              func(a, b float64) (c curve, valid bool)
}

var families = []family{
	{"uniform", "from", "to", func(t Term) map[string]float64 { return t.Uniform }, "from below to",
		func(a, b float64) (curve, bool) { return polyline{[]float64{0, 1}, []float64{a, b}}, a < b }},
	{"normal", "mean", "sd", func(t Term) map[string]float64 { return t.Normal }, "sd above 0",
		func(a, b float64) (curve, bool) { return distuv.Normal{Mu: a, Sigma: b}, b > 0 }},
	{"lognormal", "mu", "sigma", func(t Term) map[string]float64 { return t.LogNormal }, "sigma above 0",
		func(a, b float64) (curve, bool) { return positive{distuv.LogNormal{Mu: a, Sigma: b}}, b > 0 }},
	{"weibull", "shape", "scale", func(t Term) map[string]float64 { return t.Weibull }, "both above 0",
		func(a, b float64) (curve, bool) { return positive{distuv.Weibull{K: a, Lambda: b}}, a > 0 && b > 0 }},
	{"extreme", "location", "scale", func(t Term) map[string]float64 { return t.Extreme }, "scale above 0",
		func(a, b float64) (curve, bool) { return distuv.GumbelRight{Mu: a, Beta: b}, b > 0 }},
}

func compileCurve(t Term) (curve, error) {
	var curves []curve
	if t.Constant != nil {
		curves = append(curves, polyline{[]float64{0, 1}, []float64{*t.Constant, *t.Constant}})
	}
	if t.Values != nil {
		steps, err := stepsThrough(t.Values)
		if err != nil {
			return nil, under("values", err)
		}
		curves = append(curves, steps)
	}
	if t.Quantiles != nil {
		line, err := lineThrough(t.Quantiles)
		if err != nil {
			return nil, under("quantiles", err)
		}
		curves = append(curves, line)
	}
	kinds := []string{"constant", "values", "quantiles"}
	for _, f := range families {
		kinds = append(kinds, f.key)
		if given := f.parameters(t); given != nil {
			a, hasFirst := given[f.first]
			b, hasSecond := given[f.second]
			c, valid := f.build(a, b)
			if !hasFirst || !hasSecond || len(given) != 2 || !valid {
				return nil, badKey(f.key, "takes exactly %s and %s, with %s", f.first, f.second, f.rule)
			}
			curves = append(curves, c)
		}
	}
	if len(curves) != 1 {
		return nil, errors.New("needs exactly one of " + strings.Join(kinds, ", "))
	}
	return curves[0], nil
}

// positive guards a curve whose CDF takes a logarithm.
type positive struct{ curve }

func (p positive) CDF(x float64) float64 {
	if x <= 0 {
		return 0
	}
	return p.curve.CDF(x)
}

// polyline is a CDF of straight pieces, which may be upright or level. Neither list ever falls.
type polyline struct{ shares, values []float64 }

func stepsThrough(weightOf map[float64]float64) (polyline, error) {
	values := slices.Sorted(maps.Keys(weightOf))
	var weights []float64
	var line polyline
	for _, v := range values {
		weights = append(weights, 0, weightOf[v])
		line.values = append(line.values, v, v)
	}
	var err error
	line.shares, err = cumulate(weights)
	return line, err
}

func lineThrough(valueAt map[float64]float64) (polyline, error) {
	line := polyline{shares: slices.Sorted(maps.Keys(valueAt))}
	for _, share := range line.shares {
		line.values = append(line.values, valueAt[share])
	}
	if n := len(line.shares); n < 2 || line.shares[0] != 0 || line.shares[n-1] != 1 || !slices.IsSorted(line.values) {
		return line, errors.New("must map shares from 0 to 1, both included, to values that never fall")
	}
	return line, nil
}

func (p polyline) CDF(x float64) float64      { return interpolate(p.values, p.shares, x) }
func (p polyline) Quantile(u float64) float64 { return interpolate(p.shares, p.values, u) }

func interpolate(xs, ys []float64, x float64) float64 {
	i := pick(xs, x)
	if i == 0 || x >= xs[i] {
		return ys[i]
	}
	return ys[i-1] + (ys[i]-ys[i-1])*(x-xs[i-1])/(xs[i]-xs[i-1])
}
