package monitor

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/quon/quon/internal/result"
)

// sample is what the metrics need of a frame.
type sample struct {
	result.Second
	unreachable, silentAddresses int
}

type gauge struct {
	desc *prometheus.Desc
	read func(*sample) float64
}

func newGauge(name, help string, read func(*sample) float64) gauge {
	return gauge{prometheus.NewDesc("quon_mesh_"+name, help, nil, nil), read}
}

var gauges = []gauge{
	newGauge("nodes", "Nodes that are scored, among them any that do not answer but are still heard by others.",
		func(s *sample) float64 { return float64(s.Nodes) }),
	newGauge("connectedness_ratio", "Share of nodes with at least one live neighbour.",
		func(s *sample) float64 { return s.Connectedness }),
	newGauge("largest_component_ratio", "Share of nodes in the largest component of live links.",
		func(s *sample) float64 { return s.LargestComponent }),
	newGauge("awareness_ratio", "Share of nodes that know every node truly inside their area of interest.",
		func(s *sample) float64 { return s.Awareness }),
	newGauge("pair_awareness_ratio", "Share of true area-of-interest pairs that are known.",
		func(s *sample) float64 { return s.PairAwareness }),
	newGauge("components", "Groups of answering nodes with no live link between them. A whole mesh has 1.",
		func(s *sample) float64 { return float64(s.Components) }),
	newGauge("ghosts_per_node", "Mean number of departed or unreachable nodes that a node still shows to its application.",
		func(s *sample) float64 { return s.GhostsPerNode }),
	newGauge("drift_meters", "Mean distance between believed and true position, over known area-of-interest pairs.",
		func(s *sample) float64 { return s.Drift }),
	newGauge("aoi_neighbors", "Mean number of nodes truly inside a node's area of interest.",
		func(s *sample) float64 { return s.AoINeighbors }),
	newGauge("unreachable_nodes", "Nodes that do not answer the observer, did not say goodbye, and were heard of in the last 5 minutes.",
		func(s *sample) float64 { return float64(s.unreachable) }),
	newGauge("silent_join_addresses", "Addresses that the observer's join names resolve to now, but that do not answer.",
		func(s *sample) float64 { return float64(s.silentAddresses) }),
}

// collector exports the gauges of one frame together, and none before the first.
type collector struct {
	latest atomic.Pointer[sample]
}

func (c *collector) Describe(descs chan<- *prometheus.Desc) {
	for _, g := range gauges {
		descs <- g.desc
	}
}

func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	s := c.latest.Load()
	if s == nil {
		return
	}
	for _, g := range gauges {
		metrics <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, g.read(s))
	}
}
