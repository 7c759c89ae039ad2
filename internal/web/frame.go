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
	Time             float64 `json:"time_s"`
	Nodes            int     `json:"nodes"`
	Components       int     `json:"components"`
	Connectedness    float64 `json:"connectedness"`
	LargestComponent float64 `json:"largest_component"`
	Awareness        float64 `json:"awareness"`
	AoINeighbors     float64 `json:"aoi_neighbors"`
	Drift            float64 `json:"drift_m"`
	SentBytes        float64 `json:"sent_bytes_per_node_s"`
	HopLatency       float64 `json:"hop_latency_s"`
	Unreachable      int     `json:"unreachable_nodes"`
	SilentAddresses  int     `json:"silent_join_addresses"`
	Overloaded       bool    `json:"overloaded"`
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
