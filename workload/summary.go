package workload

// Summary is a Tally as results report it. Figures of received messages are zero if none came.
type Summary struct {
	Counts
	// DeliveryRatio is copies received over copies sent, so it means something only for all players merged.
	// Copies under way when counting starts or stops move it a little either way.
	DeliveryRatio float64 `json:"delivery_ratio"`
	// Latency has percentiles that are within 5%.
	Latency Latency `json:"latency_s"`
	// Jitter is the mean, over messages, of the RFC 3550 estimate for their sender.
	Jitter float64 `json:"jitter_s"`
	// Loss is the share of messages that were Lost, and LateShare that of received ones that were Late.
	Loss      float64 `json:"loss"`
	LateShare float64 `json:"deadline_miss_ratio"`
	// MOS is the mean opinion score at the mean latency, jitter and loss, by uncalibrated weights.
	MOS float64 `json:"mos"`
}

// Latency summarises one-way delays in seconds.
type Latency struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P99  float64 `json:"p99"`
}

// Summary works out the ratios and scores.
func (t *Tally) Summary() Summary {
	s := Summary{Counts: t.Counts}
	if t.CopiesSent > 0 {
		s.DeliveryRatio = float64(t.CopiesReceived) / float64(t.CopiesSent)
	}
	if t.CopiesReceived > 0 {
		c := t.sums.conditions()
		s.Latency = Latency{c.Delay.Seconds(), t.latencies.quantile(0.5), t.latencies.quantile(0.99)}
		s.Jitter, s.Loss, s.MOS = c.Jitter.Seconds(), c.Loss, t.subject.weights.MOS(c)
		s.LateShare = float64(t.Late) / float64(t.CopiesReceived)
	}
	return s
}

// Summaries returns the Summary of each category.
func (ts Tallies) Summaries() map[string]Summary {
	summaries := make(map[string]Summary, len(ts))
	for name, t := range ts {
		summaries[name] = t.Summary()
	}
	return summaries
}
