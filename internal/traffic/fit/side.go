package fit

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/quon/quon/internal/traffic/trace"
	"github.com/quon/quon/workload/traffic"
)

const (
	// maxKeptGaps is a sample large enough to place every quantile within 0.003.
	maxKeptGaps = 250_000
	// maxListedSizes is how many different sizes a profile lists one by one.
	maxListedSizes = 128
)

// side gathers one direction of a trace, in memory that does not grow with it.
type side struct {
	sizes   []float64 // packets of each size
	pairs   pairCounts
	ends    map[*trace.Flow]*flowEnds
	gaps    []float64 // an even sample of all
	allGaps int
	rng     *rand.Rand
}

type flowEnds struct{ first, last int }

func newSide() *side {
	return &side{
		sizes: make([]float64, traffic.MaxSize+1),
		ends:  map[*trace.Flow]*flowEnds{},
		rng:   rand.New(rand.NewPCG(1, 1)),
	}
}

func (s *side) add(p trace.Packet) {
	size := min(p.Size, traffic.MaxSize)
	s.sizes[size]++
	if p.First {
		s.ends[p.Flow] = &flowEnds{size, size}
		return
	}
	ends := s.ends[p.Flow]
	s.pairs.add(ends.last, size)
	ends.last = size

	gap := min(p.Gap, traffic.MaxGapMillis)
	if s.allGaps++; len(s.gaps) < maxKeptGaps {
		s.gaps = append(s.gaps, gap)
	} else if i := s.rng.IntN(s.allGaps); i < maxKeptGaps {
		s.gaps[i] = gap
	}
}

// fit returns the side's parameters, with sizes whose lag-1 autocorrelation is lag1.
func (s *side) fit(lag1 float64) *traffic.Side {
	// Closing each flow into a ring makes the chain visit each bin exactly as often as the trace does.
	for _, ends := range s.ends {
		s.pairs.add(ends.last, ends.first)
	}
	counts := map[float64]float64{}
	for size, count := range s.sizes {
		if count > 0 {
			counts[float64(size)] = count
		}
	}
	sizes := slices.Sorted(maps.Keys(counts))
	weights := make([]float64, len(sizes))
	for i, size := range sizes {
		weights[i] = counts[size]
	}
	size := &traffic.Distribution{{Values: counts}}
	if len(sizes) > maxListedSizes {
		size = quantilesOf(sizes, weights)
	}
	slices.Sort(s.gaps)
	return &traffic.Side{Size: size, Gap: quantilesOf(s.gaps, nil), Markov: fitMarkov(sizes, weights, &s.pairs, lag1)}
}
