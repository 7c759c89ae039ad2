// Package result defines what a run of a scenario measured. docs/results.md explains each figure.
package result

import "github.com/quon/quon/workload"

// Format is the version of the stored result. It changes when a key changes its meaning.
const Format = 1

// Result is one run of one scenario. Shares run from 0 to 1. Figures are taken once a second and averaged.
type Result struct {
	Format int `json:"format"`
	// Engine is "sim" or "swarm".
	Engine   string  `json:"engine"`
	Protocol string  `json:"protocol"`
	Seed     uint64  `json:"seed"`
	Nodes    int     `json:"nodes"`
	Duration float64 `json:"duration_s"`
	// Partial is set when the run was interrupted; Duration is then the part that was measured.
	Partial bool `json:"partial"`
	// Overloaded is set when the machine fell behind real time, so the figures describe the machine.
	Overloaded bool `json:"overloaded"`

	Connectedness    float64 `json:"connectedness"`
	LargestComponent float64 `json:"largest_component"`
	Awareness        float64 `json:"awareness"`
	PairAwareness    float64 `json:"pair_awareness"`
	// AwarenessEstimate is the mean of what the nodes themselves estimate.
	AwarenessEstimate float64 `json:"awareness_estimate"`
	AoINeighbors      float64 `json:"aoi_neighbors"`
	// EffectiveAoI is the mean radius that nodes serve; crowd limits shrink it.
	EffectiveAoI  float64 `json:"effective_aoi_m"`
	GhostsPerNode float64 `json:"ghosts_per_node"`
	// LongestGhost is the longest that a departed node was still shown to any application.
	LongestGhost float64 `json:"longest_ghost_s"`

	Drift      Tail    `json:"drift_m"`
	HopLatency Latency `json:"hop_latency_s"`
	// EmulatedDelay is the network's own delay on the same messages: the floor of HopLatency.
	EmulatedDelay Latency `json:"emulated_delay_s"`
	Join          Tail    `json:"join_s"`
	// StuckJoining counts nodes that were not ready 30 s after their start.
	StuckJoining int `json:"stuck_joining"`

	SentBytes   Rate `json:"sent_bytes_per_node_s"`
	SentPackets Rate `json:"sent_packets_per_node_s"`
	// Messages and PayloadBytes count the protocol's own messages, before QUIC wraps them.
	Messages     float64 `json:"sent_messages_per_node_s"`
	PayloadBytes float64 `json:"sent_payload_bytes_per_node_s"`
	Dials        float64 `json:"dials_per_node_s"`

	// Recovery has one entry per event of the scenario; nil if the mesh never recovered from it.
	Recovery []*float64 `json:"recovery_s"`

	// Traffic has the game's messages by category.
	Traffic map[string]workload.Summary `json:"traffic,omitempty"`

	CPU     float64 `json:"cpu_s"`
	PeakRSS uint64  `json:"peak_rss_bytes"`

	// Series is stored as CSV, beside the JSON.
	Series []Second `json:"-"`
}

// Tail is a mean and the 99th percentile.
type Tail struct {
	Mean float64 `json:"mean"`
	P99  float64 `json:"p99"`
}

// Latency summarises one-way delays in seconds.
type Latency = workload.Latency

// Rate is the mean over nodes and seconds, and the worst second of any node.
type Rate struct {
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}

// Second is the mesh during one second of a run.
type Second struct {
	// Time counts seconds from the end of warmup.
	Time             float64
	Nodes            int
	Components       int
	Connectedness    float64
	LargestComponent float64
	Awareness        float64
	PairAwareness    float64
	AoINeighbors     float64
	EffectiveAoI     float64
	GhostsPerNode    float64
	Drift            float64
	HopLatency       float64
	SentBytes        Rate
	SentPackets      Rate
}
