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
	of         func(*result.Result) result.Figure
	// during is nil for a figure that is not plotted.
	during func(*result.Second) result.Figure
	// extreme, if set, merges the seconds that share a pixel, so that a short dip or peak stays in sight.
	extreme func([]result.Figure) result.Figure
}

var figures = []figure{
	{
		"connectedness", "Connectedness", percent, func(r *result.Result) result.Figure { return r.Connectedness },
		func(s *result.Second) result.Figure { return s.Connectedness }, slices.Min[[]result.Figure],
	},
	{
		"largest_component", "Largest component", percent, func(r *result.Result) result.Figure { return r.LargestComponent },
		func(s *result.Second) result.Figure { return s.LargestComponent }, slices.Min[[]result.Figure],
	},
	{
		"awareness", "Awareness", percent, func(r *result.Result) result.Figure { return r.Awareness },
		func(s *result.Second) result.Figure { return s.Awareness }, slices.Min[[]result.Figure],
	},
	{
		"aoi_neighbors", "AoI neighbours", plain, func(r *result.Result) result.Figure { return r.AoINeighbors },
		func(s *result.Second) result.Figure { return s.AoINeighbors }, nil,
	},
	{
		"sent_bytes_per_node_s.mean", "Mean upload", kilobytes, func(r *result.Result) result.Figure { return r.SentBytes.Mean },
		func(s *result.Second) result.Figure { return s.SentBytes.Mean }, nil,
	},
	{
		"sent_bytes_per_node_s.max", "Peak upload", kilobytes, func(r *result.Result) result.Figure { return r.SentBytes.Max },
		func(s *result.Second) result.Figure { return s.SentBytes.Max }, slices.Max[[]result.Figure],
	},
	{
		"hop_latency_s.mean", "Hop latency", milliseconds, func(r *result.Result) result.Figure { return r.HopLatency.Mean },
		func(s *result.Second) result.Figure { return s.HopLatency }, nil,
	},
	{
		"drift_m.mean", "Drift", metres, func(r *result.Result) result.Figure { return r.Drift.Mean },
		func(s *result.Second) result.Figure { return s.Drift }, nil,
	},
	{key: "join_s.mean", title: "Join", unit: seconds, of: func(r *result.Result) result.Figure { return r.Join.Mean }},
	effectiveAoI,
}

// effectiveAoI is tabled only when a crowd has shrunk it.
var effectiveAoI = figure{key: "effective_aoi_m", title: "Effective AoI", unit: metres, of: func(r *result.Result) result.Figure { return r.EffectiveAoI }}
