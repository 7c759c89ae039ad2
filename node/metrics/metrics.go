// Package metrics exports a node's figures to Prometheus. docs/metrics.md lists them.
//
// Nothing is registered globally, and no label names a peer, so the number of series is fixed.
package metrics

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/quon/quon/node"
)

// Source is what a Collector reads. A *node.Node is one.
type Source interface {
	Ready() bool
	Stats() node.Stats
}

// Collector is the prometheus.Collector of one player.
type Collector struct {
	source  atomic.Pointer[Source]
	latency prometheus.Histogram
	// descs runs parallel to families.
	descs []*prometheus.Desc
}

// latencyBuckets are densest across the one-way delays of the Internet.
var latencyBuckets = []float64{.0005, .001, .0025, .005, .01, .02, .035, .05, .075, .1, .15, .2, .3, .5, 1, 2.5}

// New returns a Collector whose series all have the labels, which tell the players of one registry apart and may be nil.
// Set the node's Config.OnLatency to ObserveHop, start the node, and Watch it.
func New(labels prometheus.Labels) *Collector {
	c := &Collector{latency: prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "quon_hop_latency_seconds", ConstLabels: labels, Buckets: latencyBuckets,
		Help: "Time from a neighbour sending an update to its arrival, corrected for clock offset.",
	})}
	for _, f := range families {
		c.descs = append(c.descs, prometheus.NewDesc(f.name, f.help, f.labels, labels))
	}
	return c
}

// Watch makes the Collector report a node, in place of any earlier one. Prometheus sees the counters reset.
func (c *Collector) Watch(n Source) { c.source.Store(&n) }

// ObserveHop records one update's latency.
func (c *Collector) ObserveHop(hop node.Hop) { c.latency.Observe(hop.Latency.Seconds()) }

// Describe implements prometheus.Collector.
func (c *Collector) Describe(out chan<- *prometheus.Desc) {
	c.latency.Describe(out)
	for _, desc := range c.descs {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	source := c.source.Load()
	if source == nil {
		return
	}
	c.latency.Collect(out)
	now := reading{ready: (*source).Ready(), Stats: (*source).Stats()}
	for i, f := range families {
		f.read(&now, func(value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(c.descs[i], f.kind, value, labels...)
		})
	}
}
