package node

import (
	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/transport"
)

// Stats are a node's counters since its start, and its state now. Package metrics exports them to Prometheus.
type Stats struct {
	// Overlay has the neighbours, the awareness estimate, the join and the protocol's own messages.
	Overlay overlay.Stats
	// Transport has the bytes and packets on the wire.
	Transport transport.Stats
}

// Stats returns the counters. They stay readable after Close.
func (n *Node) Stats() Stats {
	wire := n.transport.Stats()
	n.mu.Lock()
	defer n.mu.Unlock()
	return Stats{n.overlay.Stats(), wire}
}
