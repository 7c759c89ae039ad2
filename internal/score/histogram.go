package score

import (
	"math"
	"time"
)

const (
	shortestLatency = 64 * time.Microsecond
	// A bucket is the exponent of a float64 and this many bits of its 52-bit fraction, which is quicker than a logarithm.
	fractionBits = 4
	bucketShift  = 52 - fractionBits
)

// histogram counts latencies from 64 µs to a minute, in buckets at most a sixteenth as wide as their values.
type histogram [20 << fractionBits]uint64

func (h *histogram) add(latency time.Duration) {
	multiple := float64(max(latency, shortestLatency)) / float64(shortestLatency)
	h[min((math.Float64bits(multiple)-math.Float64bits(1))>>bucketShift, uint64(len(h)-1))]++
}

func (h *histogram) merge(o *histogram) {
	for i, n := range o {
		h[i] += n
	}
}

// quantile returns the middle, in seconds, of the bucket that holds it.
func (h *histogram) quantile(q float64) Figure {
	var total, below uint64
	for _, n := range h {
		total += n
	}
	if total == 0 {
		return Unknown()
	}
	bucket := 0
	for ; bucket < len(h)-1; bucket++ {
		if below += h[bucket]; float64(below) >= q*float64(total) {
			break
		}
	}
	middle := math.Float64bits(1) + uint64(2*bucket+1)<<(bucketShift-1)
	return Figure(shortestLatency.Seconds() * math.Float64frombits(middle))
}
