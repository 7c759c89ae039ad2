package report

import (
	"slices"

	"github.com/quon/quon/internal/result"
)

// figure is a number that sweeps average over seeds.
type figure struct {
	// key is its path in a result's JSON.
	key, title string
	unit       unit
	of         func(*result.Result) float64
	// during is nil for a figure that is not plotted.
	during func(*result.Second) float64
	// extreme, if set, merges the seconds that share a pixel, so that a short dip or peak stays in sight.
	extreme func([]float64) float64
}

var figures = []figure{
	{
		"connectedness", "Connectedness", percent, func(r *result.Result) float64 { return r.Connectedness },
		func(s *result.Second) float64 { return s.Connectedness }, slices.Min[[]float64],
	},
	{
		"largest_component", "Largest component", percent, func(r *result.Result) float64 { return r.LargestComponent },
		func(s *result.Second) float64 { return s.LargestComponent }, slices.Min[[]float64],
	},
	{
		"awareness", "Awareness", percent, func(r *result.Result) float64 { return r.Awareness },
		func(s *result.Second) float64 { return s.Awareness }, slices.Min[[]float64],
	},
	{
		"aoi_neighbors", "AoI neighbours", plain, func(r *result.Result) float64 { return r.AoINeighbors },
		func(s *result.Second) float64 { return s.AoINeighbors }, nil,
	},
	{
		"sent_bytes_per_node_s.mean", "Mean upload", kilobytes, func(r *result.Result) float64 { return r.SentBytes.Mean },
		func(s *result.Second) float64 { return s.SentBytes.Mean }, nil,
	},
	{
		"sent_bytes_per_node_s.max", "Peak upload", kilobytes, func(r *result.Result) float64 { return r.SentBytes.Max },
		func(s *result.Second) float64 { return s.SentBytes.Max }, slices.Max[[]float64],
	},
	{
		"hop_latency_s.mean", "Hop latency", milliseconds, func(r *result.Result) float64 { return r.HopLatency.Mean },
		func(s *result.Second) float64 { return s.HopLatency }, nil,
	},
	{
		"drift_m.mean", "Drift", metres, func(r *result.Result) float64 { return r.Drift.Mean },
		func(s *result.Second) float64 { return s.Drift }, nil,
	},
	{key: "join_s.mean", title: "Join", unit: seconds, of: func(r *result.Result) float64 { return r.Join.Mean }},
	effectiveAoI,
}

// effectiveAoI is tabled only when a crowd has shrunk it.
var effectiveAoI = figure{key: "effective_aoi_m", title: "Effective AoI", unit: metres, of: func(r *result.Result) float64 { return r.EffectiveAoI }}
