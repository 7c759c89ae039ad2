package report

import (
	"slices"

	"github.com/quon/quon/internal/score"
)

// figure is a number that sweeps average over seeds.
type figure struct {
	// key is its path in a result's JSON.
	key, title string
	unit       unit
	of         func(*score.Result) score.Figure
	// during is nil for a figure that is not plotted.
	during func(*score.Second) score.Figure
	// extreme, if set, merges the seconds that share a pixel, so that a short dip or peak stays in sight.
	extreme func([]score.Figure) score.Figure
}

var figures = []figure{
	{
		"connectedness", "Connectedness", percent, func(r *score.Result) score.Figure { return r.Connectedness },
		func(s *score.Second) score.Figure { return s.Connectedness }, slices.Min[[]score.Figure],
	},
	{
		"largest_component", "Largest component", percent, func(r *score.Result) score.Figure { return r.LargestComponent },
		func(s *score.Second) score.Figure { return s.LargestComponent }, slices.Min[[]score.Figure],
	},
	{
		"awareness", "Awareness", percent, func(r *score.Result) score.Figure { return r.Awareness },
		func(s *score.Second) score.Figure { return s.Awareness }, slices.Min[[]score.Figure],
	},
	{
		"aoi_neighbors", "AoI neighbours", plain, func(r *score.Result) score.Figure { return r.AoINeighbors },
		func(s *score.Second) score.Figure { return s.AoINeighbors }, nil,
	},
	{
		"sent_bytes_per_node_s.mean", "Mean upload", kilobytes, func(r *score.Result) score.Figure { return r.SentBytes.Mean },
		func(s *score.Second) score.Figure { return s.SentBytes.Mean }, nil,
	},
	{
		"sent_bytes_per_node_s.max", "Peak upload", kilobytes, func(r *score.Result) score.Figure { return r.SentBytes.Max },
		func(s *score.Second) score.Figure { return s.SentBytes.Max }, slices.Max[[]score.Figure],
	},
	{
		"hop_latency_s.mean", "Hop latency", milliseconds, func(r *score.Result) score.Figure { return r.HopLatency.Mean },
		func(s *score.Second) score.Figure { return s.HopLatency }, nil,
	},
	{
		"drift_m.mean", "Drift", metres, func(r *score.Result) score.Figure { return r.Drift.Mean },
		func(s *score.Second) score.Figure { return s.Drift }, nil,
	},
	{key: "join_s.mean", title: "Join", unit: seconds, of: func(r *score.Result) score.Figure { return r.Join.Mean }},
	{key: effectiveAoIKey, title: "Effective AoI", unit: metres, of: func(r *score.Result) score.Figure { return r.EffectiveAoI }},
	{key: unfinishedKey, title: "Unfinished joins", unit: plain, of: func(r *score.Result) score.Figure { return score.Figure(r.UnfinishedJoins) }},
	{key: unscoredKey, title: "Unscored nodes", unit: percent, of: func(r *score.Result) score.Figure { return r.Unscored }},
}

const (
	effectiveAoIKey = "effective_aoi_m"
	unfinishedKey   = "unfinished_joins"
	unscoredKey     = "unscored"
)

// tabledIf has the figures that a sweep's table shows only if some run calls for them.
var tabledIf = map[string]func(Run) bool{
	effectiveAoIKey: hasShrunkAoI,
	unfinishedKey:   func(r Run) bool { return r.Result.UnfinishedJoins > 0 },
	unscoredKey:     func(r Run) bool { return r.Result.Unscored > 0 },
}
