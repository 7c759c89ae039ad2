package workload

import (
	"math"
	"time"
)

const (
	// memory is the age at which a message counts 1/e as much toward the live score as a new one.
	memory = 10 * time.Second
	// silence is how long a category keeps its live score after its last message.
	silence = 30 * time.Second
)

// recent holds, for each category heard, sums in which older messages count for less.
type recent []fading

type fading struct {
	subject *subject
	sums    sums
	heard   time.Duration
}

func (r *recent) add(now time.Duration, s *subject, got arrival) {
	if got.order == duplicate {
		return
	}
	f := r.of(s)
	kept := math.Exp(-float64(max(now-f.heard, 0)) / float64(memory))
	f.sums = sums{kept * f.sums.received, kept * f.sums.lost, kept * f.sums.latency, kept * f.sums.jitter}
	f.sums.add(got)
	f.heard = now
}

func (r *recent) of(s *subject) *fading {
	for i := range *r {
		if (*r)[i].subject == s {
			return &(*r)[i]
		}
	}
	*r = append(*r, fading{subject: s})
	return &(*r)[len(*r)-1]
}

func (r recent) scores(now time.Duration) map[string]float64 {
	scores := make(map[string]float64, len(r))
	for _, f := range r {
		if now-f.heard <= silence {
			scores[f.subject.name] = f.subject.weights.MOS(f.sums.conditions())
		}
	}
	return scores
}
