package traffic

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// cumulate turns weights into running shares that end at exactly 1.
func cumulate(weights []float64) ([]float64, error) {
	shares := make([]float64, len(weights))
	total := 0.0
	for i, w := range weights {
		if w < 0 {
			return nil, fmt.Errorf("weight %v is negative", w)
		}
		total += w
		shares[i] = total
	}
	if total == 0 {
		return nil, errors.New("needs a weight above 0")
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares, nil
}

// pick returns the first index whose running share is above u, or else the last.
func pick(shares []float64, u float64) int {
	low, high := 0, len(shares)-1
	for low < high {
		if middle := (low + high) / 2; shares[middle] > u {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// before returns the running share up to but without index i.
func before(shares []float64, i int) float64 {
	if i == 0 {
		return 0
	}
	return shares[i-1]
}

// shareOf returns the share of index i alone.
func shareOf(shares []float64, i int) float64 { return shares[i] - before(shares, i) }

// longRun returns the running shares of the visits that a chain pays each state in the end.
// A chain that waits half of the time has the same answer, and never cycles.
func longRun(start []float64, rows [][]float64) []float64 {
	n := len(rows)
	step := mat.NewDense(n, n, nil)
	for i, row := range rows {
		for j := range row {
			step.Set(i, j, shareOf(row, j)/2)
		}
		step.Set(i, i, step.At(i, i)+0.5)
	}
	var far mat.Dense
	far.Pow(step, 1<<24)
	shares := make([]float64, n)
	total := 0.0
	for j := range n {
		for i := range n {
			total += shareOf(start, i) * far.At(i, j)
		}
		shares[j] = total
	}
	for j := range shares {
		shares[j] /= total
	}
	return shares
}
