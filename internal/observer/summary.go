package observer

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/quon/quon/internal/result"
	"github.com/quon/quon/internal/web"
)

// Summary is what an observer saw from the end of its first crawl. Keys that a result.Result has too mean the same.
type Summary struct {
	// Partial is set if the first crawl never ended. The figures are then those of the last round.
	Partial  bool    `json:"partial"`
	Duration float64 `json:"duration_s"`

	// These describe the last round.
	Nodes           int `json:"nodes"`
	Components      int `json:"components"`
	Unreachable     int `json:"unreachable_nodes"`
	SilentAddresses int `json:"silent_join_addresses"`

	// These are means over the rounds.
	Connectedness    float64     `json:"connectedness"`
	LargestComponent float64     `json:"largest_component"`
	Awareness        float64     `json:"awareness"`
	PairAwareness    float64     `json:"pair_awareness"`
	AoINeighbors     float64     `json:"aoi_neighbors"`
	GhostsPerNode    float64     `json:"ghosts_per_node"`
	Drift            Mean        `json:"drift_m"`
	HopLatency       Mean        `json:"hop_latency_s"`
	SentBytes        result.Rate `json:"sent_bytes_per_node_s"`
}

// Mean is a figure of which an observer knows no percentiles.
type Mean struct {
	Mean float64 `json:"mean"`
}

// Print writes the summary for a person.
func (s Summary) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if s.Partial {
		fmt.Fprintln(table, "Not every node had been found yet: watch for longer.")
	}
	fmt.Fprintf(table, "Watched for\t%.0f s\n", s.Duration)
	fmt.Fprintf(table, "Nodes at the end\t%d\nComponents\t%d\nUnreachable nodes\t%d\n", s.Nodes, s.Components, s.Unreachable)
	fmt.Fprintf(table, "Connectedness\t%.3f%%\nLargest component\t%.3f%%\n", 100*s.Connectedness, 100*s.LargestComponent)
	fmt.Fprintf(table, "Awareness\t%.3f%% of nodes, %.3f%% of pairs\n", 100*s.Awareness, 100*s.PairAwareness)
	fmt.Fprintf(table, "AoI neighbours\t%.1f\nGhosts per node\t%.3f\nDrift\t%.2f m\n", s.AoINeighbors, s.GhostsPerNode, s.Drift.Mean)
	fmt.Fprintf(table, "Hop latency\t%.1f ms\nSent per node\t%.1f kB/s\n", 1000*s.HopLatency.Mean, s.SentBytes.Mean/1000)
	return table.Flush()
}

// tally adds up rounds.
type tally struct {
	last    Summary
	since   float64
	crawled bool

	connectedness, largest, awareness, pairs, neighbors, ghosts, drift, latency, sent mean
}

func (t *tally) begun() bool { return t.awareness.count > 0 }

// add starts afresh with each round up to the one that ends the first crawl: those tell of the observer, not the mesh.
func (t *tally) add(f *web.Frame, crawled bool) {
	s := &f.Second
	if !t.crawled {
		*t = tally{since: s.Time - roundEvery.Seconds(), crawled: crawled}
	}
	t.last.Duration, t.last.Nodes, t.last.Components = s.Time-t.since, s.Nodes, s.Components
	t.last.Unreachable, t.last.SilentAddresses = len(f.Unreachable), f.SilentAddresses
	t.last.SentBytes.Max = max(t.last.SentBytes.Max, s.SentBytes.Max)
	t.connectedness.add(s.Connectedness)
	t.largest.add(s.LargestComponent)
	t.awareness.add(s.Awareness)
	t.pairs.add(s.PairAwareness)
	t.neighbors.add(s.AoINeighbors)
	t.ghosts.add(s.GhostsPerNode)
	t.drift.add(s.Drift)
	t.latency.addMeasured(s.HopLatency)
	t.sent.addMeasured(s.SentBytes.Mean)
}

func (t *tally) summary() Summary {
	s := t.last
	s.Partial = !t.crawled
	s.Connectedness, s.LargestComponent = t.connectedness.value(), t.largest.value()
	s.Awareness, s.PairAwareness = t.awareness.value(), t.pairs.value()
	s.AoINeighbors, s.GhostsPerNode = t.neighbors.value(), t.ghosts.value()
	s.Drift.Mean, s.HopLatency.Mean, s.SentBytes.Mean = t.drift.value(), t.latency.value(), t.sent.value()
	return s
}

type mean struct {
	sum   float64
	count int
}

func (m *mean) add(x float64) { m.sum, m.count = m.sum+x, m.count+1 }

// addMeasured leaves out 0, which stands for no measurement.
func (m *mean) addMeasured(x float64) {
	if x > 0 {
		m.add(x)
	}
}

func (m *mean) value() float64 { return m.sum / float64(max(m.count, 1)) }
