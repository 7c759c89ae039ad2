package experiment

import (
	"slices"
	"time"

	"github.com/quon/quon/internal/result"
	"github.com/quon/quon/internal/truth"
	"github.com/quon/quon/internal/web"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload"
)

// driftBin is the resolution of the drift's percentile, in metres.
const driftBin = 0.01

// measure is what the samples add up to.
type measure struct {
	scorer truth.Scorer
	views  []truth.View
	hops   Hops
	drift  histogram
	// departed says when each node stopped.
	departed map[wire.ID]time.Duration
	sampled  time.Duration

	series       []result.Second
	total        Counters
	nodeSeconds  float64
	longestGhost time.Duration
	traffic      workload.Tallies
	// overloaded counts the samples in which the machine was behind.
	overloaded int
}

func (r *run) prepareMeasure() {
	m := &r.measure
	m.departed = map[wire.ID]time.Duration{}
	m.scorer.OnDrift = func(metres float64) { m.drift.add(metres / driftBin) }
	m.scorer.OnGhost = func(id wire.ID) {
		if at, ok := m.departed[id]; ok {
			m.longestGhost = max(m.longestGhost, r.now-at)
		}
	}
}

// beginMeasuring forgets the warmup.
func (r *run) beginMeasuring() {
	m := &r.measure
	m.hops.latency.reset()
	m.hops.emulated.reset()
	m.drift.reset()
	m.series, m.total, m.nodeSeconds, m.longestGhost, m.traffic, m.overloaded = nil, Counters{}, 0, 0, nil, 0
	for _, member := range r.members {
		member.TakeTallies()
	}
}

// sample scores the mesh as it is now.
func (r *run) sample() web.Frame {
	m := &r.measure
	m.views = slices.Grow(m.views[:0], len(r.members))[:len(r.members)]
	for i, member := range r.members {
		view := &m.views[i]
		*view = truth.View{ID: member.ID(), Side: r.conditions.Side(member.slot), Neighbors: view.Neighbors[:0]}
		view.Counted = truth.Counts(member.isReady(), r.now-member.started)
		member.Look(r.now, view)
	}
	bytes, packets := r.sampleRates()
	second := m.scorer.Score(m.views, r.scenario.World.AoI)
	second.Time, second.HopLatency = (r.planned - r.warmup).Seconds(), m.hops.takeRecentMean()
	second.SentBytes, second.SentPackets = bytes, packets
	m.series, m.sampled = append(m.series, second), r.now
	overloaded := r.engine.Overloaded()
	if overloaded {
		m.overloaded++
	}
	r.joins.index(r.members, m.views)
	return web.Frame{World: r.cast.World(), AoI: r.scenario.World.AoI, Views: m.views, Scorer: &m.scorer, Second: second, Overloaded: overloaded}
}

// sampleRates reads every node's counters, those of nodes that stopped since the last sample too.
func (r *run) sampleRates() (bytes, packets result.Rate) {
	m := &r.measure
	elapsed := max(r.now-m.sampled, tick).Seconds()
	read := func(member *member) Counters {
		before, after := member.counted, member.Counters()
		member.counted = after
		m.total.addSince(before, after)
		b, p := float64(after.SentBytes-before.SentBytes)/elapsed, float64(after.SentPackets-before.SentPackets)/elapsed
		bytes, packets = result.Rate{Mean: bytes.Mean + b, Max: max(bytes.Max, b)}, result.Rate{Mean: packets.Mean + p, Max: max(packets.Max, p)}
		return after
	}
	for i, member := range r.members {
		m.views[i].EffectiveAoI = read(member).EffectiveAoI
	}
	for _, member := range r.stopped {
		read(member)
	}
	r.stopped = nil
	nodes := float64(max(len(r.members), 1))
	bytes.Mean, packets.Mean = bytes.Mean/nodes, packets.Mean/nodes
	m.nodeSeconds += nodes * elapsed
	return bytes, packets
}

// overloadedShare is the share of late seconds beyond which a run describes the machine, not the protocol.
const overloadedShare = 0.1

func (r *run) summarize() result.Result {
	m := &r.measure
	res := result.Result{
		Format: result.Format, Engine: r.engine.Name(), Protocol: r.scenario.Protocol, Seed: r.scenario.Seed, Nodes: r.scenario.Nodes,
		Join: r.joins.finish(r.now), Recovery: r.recoveries(),
	}
	res.StuckJoining = r.joins.stuck
	if r.planned <= r.warmup || len(m.series) == 0 {
		return res
	}
	for _, member := range r.members {
		m.traffic.Merge(member.TakeTallies())
	}
	for _, s := range m.series {
		res.Connectedness += s.Connectedness
		res.LargestComponent += s.LargestComponent
		res.Awareness += s.Awareness
		res.PairAwareness += s.PairAwareness
		res.AoINeighbors += s.AoINeighbors
		res.EffectiveAoI += s.EffectiveAoI
		res.GhostsPerNode += s.GhostsPerNode
		res.SentBytes.Max, res.SentPackets.Max = max(res.SentBytes.Max, s.SentBytes.Max), max(res.SentPackets.Max, s.SentPackets.Max)
	}
	res.Series, res.Duration = m.series, float64(len(m.series))
	for _, sum := range []*float64{&res.Connectedness, &res.LargestComponent, &res.Awareness, &res.PairAwareness, &res.AoINeighbors, &res.EffectiveAoI, &res.GhostsPerNode} {
		*sum /= res.Duration
	}
	rate := func(count uint64) float64 { return float64(count) / m.nodeSeconds }
	res.SentBytes.Mean, res.SentPackets.Mean = rate(m.total.SentBytes), rate(m.total.SentPackets)
	res.Messages, res.PayloadBytes, res.Dials = rate(m.total.Messages), rate(m.total.PayloadBytes), rate(m.total.Dials)
	if m.total.ReadyTime > 0 {
		res.AwarenessEstimate = max(1-float64(m.total.UnawareTime)/float64(m.total.ReadyTime), 0)
	}
	drift := m.drift.summary(driftBin)
	res.Drift, res.LongestGhost = result.Tail{Mean: drift.Mean, P99: drift.P99}, m.longestGhost.Seconds()
	res.HopLatency, res.EmulatedDelay = m.hops.latency.summary(0.001), m.hops.emulated.summary(0.001)
	res.Traffic, res.Overloaded = m.traffic.Summaries(), float64(m.overloaded) > overloadedShare*res.Duration
	return res
}
