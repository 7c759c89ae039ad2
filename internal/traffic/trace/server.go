package trace

import (
	"slices"

	"github.com/quon/quon/workload/traffic"
)

// minorFlow is the share of the main flow's packets below which a flow says nothing about who serves.
const minorFlow = 0.05

// findServer gives directions to the flows that share a server with the main flow, and takes them from the rest.
// Of the main flow's two ends, the server is the one with more peers, or else the one that sends more bytes.
func findServer(flows []*Flow, main *Flow) (server string) {
	weigh := func(end string) []float64 {
		peers, bytes := map[string]bool{}, 0.0
		for _, f := range flows {
			major := float64(f.Packets) >= minorFlow*float64(main.Packets)
			if f.from == end {
				bytes += f.Size.Mean * float64(f.Packets)
			}
			if major && f.from == end {
				peers[f.to] = true
			} else if major && f.to == end {
				peers[f.from] = true
			}
		}
		return []float64{float64(len(peers)), bytes}
	}
	server = main.from
	if slices.Compare(weigh(main.to), weigh(main.from)) > 0 {
		server = main.to
	}
	for _, f := range flows {
		switch server {
		case f.from:
			f.Direction = traffic.Server
		case f.to:
			f.Direction = traffic.Client
		default:
			f.Direction = ""
		}
	}
	return server
}
