package workload

import (
	"time"

	"github.com/quon/quon/workload/quality"
)

// Counts are the things that a Tally counts.
type Counts struct {
	// Actions were drawn from the profile. They became Messages, more if some were split, of Bytes in all.
	Actions  uint64 `json:"actions"`
	Messages uint64 `json:"messages"`
	Bytes    uint64 `json:"bytes"`
	// CopiesSent counts a message once for each peer that it went to.
	CopiesSent uint64 `json:"copies_sent"`
	// Refused counts sends that the player's own node turned down.
	Refused uint64 `json:"refused"`

	// CopiesReceived and BytesReceived leave out Duplicates.
	CopiesReceived uint64 `json:"copies_received"`
	BytesReceived  uint64 `json:"bytes_received"`
	// Lost counts unreliable messages that never came, or that the node dropped because a later one came first.
	Lost uint64 `json:"lost"`
	// Late counts messages that came after the category's deadline.
	Late       uint64 `json:"deadline_misses"`
	Duplicates uint64 `json:"duplicates"`
	// OutOfOrder counts reliable messages that came after a later one.
	OutOfOrder uint64 `json:"out_of_order"`
	// Skipped counts reliable messages that a peer in view sent between two that came. That is a fault
	// unless the player was out of the peer's own view meanwhile.
	Skipped uint64 `json:"skipped"`
}

func (c *Counts) add(o Counts) {
	c.Actions += o.Actions
	c.Messages += o.Messages
	c.Bytes += o.Bytes
	c.CopiesSent += o.CopiesSent
	c.Refused += o.Refused
	c.CopiesReceived += o.CopiesReceived
	c.BytesReceived += o.BytesReceived
	c.Lost += o.Lost
	c.Late += o.Late
	c.Duplicates += o.Duplicates
	c.OutOfOrder += o.OutOfOrder
	c.Skipped += o.Skipped
}

// Tally is the traffic of one category, as one player or many saw it.
type Tally struct {
	Counts
	subject   *subject
	sums      sums
	latencies histogram
}

func (t *Tally) countCopies(copies int, err error) {
	t.CopiesSent += uint64(copies)
	if err != nil {
		t.Refused++
	}
}

func (t *Tally) receive(got arrival) {
	if got.order == duplicate {
		t.Duplicates++
		return
	}
	t.CopiesReceived++
	t.BytesReceived += uint64(got.bytes)
	t.sums.add(got)
	t.Lost += uint64(got.missed)
	t.latencies.add(got.latency)
	if deadline := t.subject.deadline; deadline > 0 && got.latency > deadline {
		t.Late++
	}
	if got.reliable {
		t.Skipped += uint64(got.skipped)
		if got.order == overtaken {
			t.OutOfOrder++
		}
	}
}

// Tallies holds a Tally for each category that was sent or heard. What hosts send has ServerSuffix.
type Tallies map[string]*Tally

func (ts *Tallies) of(s *subject) *Tally {
	t := (*ts)[s.name]
	if t == nil {
		if *ts == nil {
			*ts = Tallies{}
		}
		t = &Tally{subject: s}
		(*ts)[s.name] = t
	}
	return t
}

// Merge adds the tallies of another player, or of another stretch of time. The receiver may be a nil map.
func (ts *Tallies) Merge(others Tallies) {
	for _, o := range others {
		t := ts.of(o.subject)
		t.add(o.Counts)
		t.sums.merge(o.sums)
		t.latencies.merge(&o.latencies)
	}
}

// sums are what the quality of received messages follows from. Times are seconds.
type sums struct{ received, lost, latency, jitter float64 }

func (s *sums) add(got arrival) {
	s.merge(sums{1, float64(got.missed), got.latency.Seconds(), got.jitter.Seconds()})
}

func (s *sums) merge(o sums) {
	*s = sums{s.received + o.received, s.lost + o.lost, s.latency + o.latency, s.jitter + o.jitter}
}

// conditions needs at least one message.
func (s sums) conditions() quality.Conditions {
	mean := func(seconds float64) time.Duration { return time.Duration(seconds/s.received*1e9 + 0.5) }
	return quality.Conditions{Delay: mean(s.latency), Jitter: mean(s.jitter), Loss: s.lost / (s.received + s.lost)}
}
