package fit

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/quon/quon/workload/traffic"
)

const (
	maxBins = 12
	// classes is how many classOf has for sizes below 65,536.
	classes = 12 * 32
)

// classOf numbers the sizes up to 63 B one by one, and larger ones in steps of about 2%.
func classOf(size int) int {
	shift := max(bits.Len(uint(size))-6, 0)
	return shift*32 + size>>shift
}

// pairCounts holds how often a size of one class followed a size of another.
type pairCounts [classes][classes]float64

func (p *pairCounts) add(size, next int) { p[classOf(size)][classOf(next)]++ }

// bin is a run of sizes.
type bin struct {
	largest          int
	count, sum, logs float64
}

func (b bin) with(upper bin) bin {
	return bin{upper.largest, b.count + upper.count, b.sum + upper.sum, b.logs + upper.logs}
}

// chooseBins starts from the classes and keeps merging the two neighbours that differ least (Ward's method).
// It compares logarithms, or a few huge packets would take all the bins from the many small ones.
func chooseBins(sizes, counts []float64) []bin {
	var bins []bin
	for i, size := range sizes {
		b := bin{int(size), counts[i], counts[i] * size, counts[i] * math.Log(size)}
		if last := len(bins) - 1; last >= 0 && classOf(bins[last].largest) == classOf(b.largest) {
			bins[last] = bins[last].with(b)
		} else {
			bins = append(bins, b)
		}
	}
	for len(bins) > maxBins {
		costs := make([]float64, len(bins)-1)
		for i := range costs {
			a, b := bins[i], bins[i+1]
			apart := a.logs/a.count - b.logs/b.count
			costs[i] = apart * apart * a.count * b.count / (a.count + b.count)
		}
		i := floats.MinIdx(costs)
		bins = slices.Replace(bins, i, i+2, bins[i].with(bins[i+1]))
	}
	return bins
}

// fitMarkov counts the steps between bins. It returns nil for sizes that hardly vary.
func fitMarkov(sizes, counts []float64, pairs *pairCounts, lag1 float64) *traffic.Markov {
	bins := chooseBins(sizes, counts)
	if len(bins) < 2 {
		return nil
	}
	m := &traffic.Markov{}
	var lastClasses []int
	for _, b := range bins {
		m.Bins, lastClasses = append(m.Bins, b.largest), append(lastClasses, classOf(b.largest))
		m.Matrix = append(m.Matrix, make(traffic.MarkovRow, len(bins)))
	}
	for from := range pairs {
		for to, count := range &pairs[from] {
			if count > 0 {
				i, _ := slices.BinarySearch(lastClasses, from)
				j, _ := slices.BinarySearch(lastClasses, to)
				m.Matrix[i][j] += count / bins[i].count
			}
		}
	}
	mean, variance := stat.PopMeanVariance(sizes, counts)
	calibrate(m.Matrix, bins, mean, lag1*variance)
	return m
}

// calibrate blends the matrix with one that forgets, or one that stays put, until successive sizes have the
// wanted covariance. Binning loses a little of it, and pooling clients of different mean sizes adds some.
// Neither blend changes how often a bin occurs.
func calibrate(matrix []traffic.MarkovRow, bins []bin, mean, wanted float64) {
	var total, counted, staying float64
	for _, b := range bins {
		total += b.count
	}
	offset := func(i int) float64 { return bins[i].sum/bins[i].count - mean }
	for i, row := range matrix {
		weighted := bins[i].count / total * offset(i)
		staying += weighted * offset(i)
		for j, share := range row {
			counted += weighted * share * offset(j)
		}
	}
	var forget, stay float64
	if counted != 0 && wanted/counted < 1 {
		forget = min(1-wanted/counted, 1)
	} else if wanted > counted && staying > counted {
		const mostStay = 0.9 // a chain that only stays put would never show its other bins
		stay = min((wanted-counted)/(staying-counted), mostStay)
	}
	for i, row := range matrix {
		floats.Scale(1-forget-stay, row)
		row[i] += stay
		for j := range row {
			row[j] = significant(row[j] + forget*bins[j].count/total)
		}
	}
}

// significant keeps four digits, so that a file stays readable and a rare step stays possible.
func significant(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
	return rounded
}
