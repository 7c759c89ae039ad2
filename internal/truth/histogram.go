package truth

import (
	"math"
	"time"

	"github.com/quon/quon/internal/result"
)

const (
	shortestLatency  = 64 * time.Microsecond
	bucketsPerOctave = 8
)

// histogram counts latencies from 64 µs to a minute in buckets of equal ratio.
type histogram [20 * bucketsPerOctave]uint64

func (h *histogram) add(latency time.Duration) {
	octaves := math.Log2(float64(max(latency, shortestLatency)) / float64(shortestLatency))
	h[min(int(octaves*bucketsPerOctave), len(h)-1)]++
}

func (h *histogram) merge(o *histogram) {
	for i, n := range o {
		h[i] += n
	}
}

// quantile returns the middle, in seconds, of the bucket that holds it.
func (h *histogram) quantile(q float64) result.Figure {
	var total, below uint64
	for _, n := range h {
		total += n
	}
	if total == 0 {
		return result.Unknown()
	}
	bucket := 0
	for ; bucket < len(h)-1; bucket++ {
		if below += h[bucket]; float64(below) >= q*float64(total) {
			break
		}
	}
	return result.Figure(shortestLatency.Seconds() * math.Exp2((float64(bucket)+0.5)/bucketsPerOctave))
}
