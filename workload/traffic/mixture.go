package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

const (
	maxTerms = 32
	// meanPoints is how many evenly spread draws give a term's mean, to about 0.1% for the built-ins.
	meanPoints = 4096
)

// mixture is a compiled Distribution.
type mixture struct {
	shares []float64 // running
	terms  []term
	mean   float64
}

// term is a curve moved by an offset and held between two bounds.
type term struct {
	curve            curve
	offset, min, max float64
}

// compileMixture compiles a distribution whose draws stay between 0 and limit.
func compileMixture(d *Distribution, limit float64) (*mixture, error) {
	if d == nil || len(*d) == 0 {
		return nil, errors.New("is missing")
	}
	if len(*d) > maxTerms {
		return nil, fmt.Errorf("has %d terms; the limit is %d", len(*d), maxTerms)
	}
	m := &mixture{}
	var weights []float64
	for i, written := range *d {
		t, err := compileTerm(written, limit)
		if len(*d) == 1 {
			written.Weight = 1
		} else if written.Weight <= 0 || err != nil {
			err = under(strconv.Itoa(i+1), cmp.Or(err, errors.New("needs a weight above 0")))
		}
		if err != nil {
			return nil, err
		}
		m.terms, weights = append(m.terms, t), append(weights, written.Weight)
	}
	var err error
	if m.shares, err = cumulate(weights); err != nil {
		return nil, err
	}
	for i, t := range m.terms {
		for k := range meanPoints {
			m.mean += shareOf(m.shares, i) * t.quantile((float64(k)+0.5)/meanPoints) / meanPoints
		}
	}
	return m, nil
}

func compileTerm(written Term, limit float64) (term, error) {
	c, err := compileCurve(written)
	if err != nil {
		return term{}, err
	}
	t := term{c, written.Offset, written.Min, cmp.Or(written.Max, limit)}
	if t.min < 0 || t.min > t.max || t.max > limit {
		return t, fmt.Errorf("needs 0 <= min <= max <= %.0f", limit)
	}
	// Cutting off a thin tail is harmless. Cutting off listed values, or half of a curve, hides a mistake.
	low, high := c.Quantile(0.5), c.Quantile(0.5)
	if p, listed := c.(polyline); listed {
		low, high = p.values[0], p.values[len(p.values)-1]
	}
	if low+t.offset < 0 || !(high+t.offset <= limit) {
		return t, fmt.Errorf("values must lie between 0 and %.0f", limit)
	}
	return t, nil
}

func (t *term) quantile(u float64) float64 {
	return min(max(t.curve.Quantile(u)+t.offset, t.min), t.max)
}

// draw maps a uniform number to a value: u picks the term, and what is left of u the value.
func (m *mixture) draw(u float64) float64 {
	i := pick(m.shares, u)
	return m.terms[i].quantile(min((u-before(m.shares, i))/shareOf(m.shares, i), 1))
}

// cdf returns the share of draws that are at most x.
func (m *mixture) cdf(x float64) float64 {
	total := 0.0
	for i, t := range m.terms {
		if x >= t.max {
			total += shareOf(m.shares, i)
		} else if x >= t.min {
			total += shareOf(m.shares, i) * t.curve.CDF(x-t.offset)
		}
	}
	return total
}
