package web

import (
	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/result"
	"github.com/quon/quon/internal/truth"
	"github.com/quon/quon/node/wire"
)

// Frame is a whole mesh at one instant.
type Frame struct {
	World, AoI float64
	Views      []truth.View
	// Scorer has just scored Views.
	Scorer *truth.Scorer
	// Ledger, if set, holds the game's traffic up to now.
	Ledger *truth.Ledger
	// Second's Time must grow from frame to frame.
	Second result.Second
	// Overloaded says that a swarm is behind real time.
	Overloaded bool

	// Unreachable lists the nodes that did not answer an observer. A swarm has none.
	Unreachable []Unreachable
	// SilentAddresses counts the addresses behind an observer's join names that do not answer.
	SilentAddresses int
}

// Unreachable is a node that does not answer, and where it was last known to be.
type Unreachable struct {
	ID  wire.ID
	Pos geom.Point
}

// figures is what the page prints and charts of one frame.
type figures struct {
	Time             float64       `json:"time_s"`
	Nodes            int           `json:"nodes"`
	Components       int           `json:"components"`
	Connectedness    result.Figure `json:"connectedness"`
	LargestComponent result.Figure `json:"largest_component"`
	Awareness        result.Figure `json:"awareness"`
	AoINeighbors     result.Figure `json:"aoi_neighbors"`
	Drift            result.Figure `json:"drift_m"`
	SentBytes        result.Figure `json:"sent_bytes_per_node_s"`
	HopLatency       result.Figure `json:"hop_latency_s"`
	Unreachable      int           `json:"unreachable_nodes"`
	SilentAddresses  int           `json:"silent_join_addresses"`
	Overloaded       bool          `json:"overloaded"`
}

func (f *Frame) figures() figures {
	s := &f.Second
	return figures{
		Time: s.Time, Nodes: s.Nodes, Components: s.Components,
		Connectedness: s.Connectedness, LargestComponent: s.LargestComponent, Awareness: s.Awareness,
		AoINeighbors: s.AoINeighbors, Drift: s.Drift, SentBytes: s.SentBytes.Mean, HopLatency: s.HopLatency,
		Unreachable: len(f.Unreachable), SilentAddresses: f.SilentAddresses, Overloaded: f.Overloaded,
	}
}
