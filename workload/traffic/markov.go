package traffic

import (
	"slices"
	"strconv"
)

// maxStates is the most bins of a Markov.
const maxStates = 64

// sizeChain is a compiled Markov.
type sizeChain struct {
	rows   [][]float64 // running shares of the next bin
	steady []float64   // running shares of the bins in the long run
	bins   []sizeBin
}

// sizeBin is a stretch of a stream's table of sizes.
type sizeBin struct {
	first  int
	shares []float64 // running, within the bin
}

// compileMarkov also reweights the stream's table, since the chain decides how often each bin occurs.
func (s *stream) compileMarkov(m *Markov) error {
	n := len(m.Bins)
	if n == 0 || n > maxStates || !slices.IsSorted(m.Bins) {
		return badKey("bins", "must be 1 to %d rising sizes, the largest of each bin", maxStates)
	}
	if largest := int(s.sizes[len(s.sizes)-1]); m.Bins[n-1] < largest {
		return badKey("bins", "end at %d B, but size_bytes reaches %d B: add a bin or give it a max", m.Bins[n-1], largest)
	}
	if len(m.Matrix) != n {
		return badKey("matrix", "has %d rows for %d bins", len(m.Matrix), n)
	}
	c := &sizeChain{}
	first := 0
	for i, written := range m.Matrix {
		row, err := cumulate(written)
		if len(written) != n {
			return under("matrix", badKey(strconv.Itoa(i+1), "has %d numbers for %d bins", len(written), n))
		} else if err != nil {
			return under("matrix", under(strconv.Itoa(i+1), err))
		}
		end := s.countUpTo(float64(m.Bins[i]))
		weights := make([]float64, end-first)
		for k := range weights {
			weights[k] = shareOf(s.shares, first+k)
		}
		within, err := cumulate(weights)
		if err != nil {
			return badKey("bins", "size_bytes has no size in the bin that ends at %d B", m.Bins[i])
		}
		c.rows, c.bins = append(c.rows, row), append(c.bins, sizeBin{first, within})
		first = end
	}
	even := make([]float64, n)
	for i := range even {
		even[i] = float64(i+1) / float64(n)
	}
	c.steady = longRun(even, c.rows)
	for i, bin := range c.bins {
		for k, share := range bin.shares {
			s.shares[bin.first+k] = before(c.steady, i) + shareOf(c.steady, i)*share
		}
	}
	s.markov = c
	return nil
}
