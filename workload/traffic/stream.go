package traffic

import (
	"maps"
	"math"
	"slices"
	"sort"
)

// MaxSize is the longest message, in bytes. The shortest is 1.
const MaxSize = 65000

const (
	// MaxGapMillis is the longest gap: an hour.
	MaxGapMillis = 3600e3
	// minMeanGapMillis holds one player to 10,000 messages a second.
	minMeanGapMillis = 0.1
	maxMemories      = 4
	negligibleTail   = 1e-9
)

// stream is a compiled Side.
type stream struct {
	gap    *mixture  // milliseconds
	sizes  []int32   // every size that occurs, rising
	shares []float64 // their running shares in the long run
	scale  float64   // stretches sizes for another size of match
	markov *sizeChain
	memory []decay
	noise  float64 // the deviation that no memory explains
}

// decay is a first-order autoregressive process of unit variance, and its weight in the sum.
type decay struct{ keep, fresh, weight float64 }

func compileStream(side *Side) (*stream, error) {
	if side == nil {
		return nil, nil
	}
	size, err := compileMixture(side.Size, MaxSize)
	if err != nil {
		return nil, under("size_bytes", err)
	}
	for _, t := range *side.Size {
		listed := slices.Sorted(maps.Keys(t.Values))
		if t.Constant != nil {
			listed = append(listed, *t.Constant)
		}
		if i := slices.IndexFunc(listed, func(size float64) bool { return size != math.Trunc(size) }); i >= 0 {
			return nil, badKey("size_bytes", "%v is not a whole number of bytes (write thousands without a mark)", listed[i])
		}
	}
	s := &stream{scale: 1}
	s.tabulate(size)
	if s.gap, err = compileMixture(side.Gap, MaxGapMillis); err != nil {
		return nil, under("gap_ms", err)
	}
	if s.gap.mean < minMeanGapMillis*(1-negligibleTail) {
		return nil, badKey("gap_ms", "the mean is %.3g ms, and must be at least %v ms", s.gap.mean, minMeanGapMillis)
	}
	if side.Markov == nil {
		return s, s.compileMemory(side.Memory)
	}
	if len(side.Memory) > 0 {
		return nil, badKey("memory", "cannot be combined with markov")
	}
	return s, under("markov", s.compileMarkov(side.Markov))
}

// tabulate rounds sizes to whole bytes. The table gives any mixture a quantile function that only rises,
// so that neighbouring draws give neighbouring sizes.
func (s *stream) tabulate(size *mixture) {
	covered := 0.0
	for n := 1; n <= MaxSize && covered < 1-negligibleTail; n++ {
		if share := size.cdf(float64(n) + 0.5); share > covered {
			s.sizes, s.shares, covered = append(s.sizes, int32(n)), append(s.shares, share), share
		}
	}
	s.shares[len(s.shares)-1] = 1
}

func (s *stream) compileMemory(memory []Memory) error {
	if len(memory) > maxMemories {
		return badKey("memory", "has %d parts; the limit is %d", len(memory), maxMemories)
	}
	rest := 1.0
	for _, m := range memory {
		if rest -= m.Share; m.Share <= 0 || m.Packets <= 0 || rest < -negligibleTail {
			return badKey("memory", "needs packets above 0, and shares above 0 that add up to at most 1")
		}
		keep := math.Exp(-1 / m.Packets)
		s.memory = append(s.memory, decay{keep, math.Sqrt(1 - keep*keep), math.Sqrt(m.Share)})
	}
	s.noise = math.Sqrt(max(rest, 0))
	return nil
}

func (s *stream) size(index int) int {
	return min(max(int(float64(s.sizes[index])*s.scale+0.5), 1), MaxSize)
}

// countUpTo returns how many entries of the table are at most so many bytes.
func (s *stream) countUpTo(bytes float64) int {
	return sort.Search(len(s.sizes), func(i int) bool { return float64(s.size(i)) > bytes })
}
