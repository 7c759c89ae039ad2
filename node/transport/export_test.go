package transport

import (
	"testing"

	"github.com/quon/quon/internal/memnet"
)

// The harness, for tests of whole nodes, which cannot be in this package.
var (
	OnMemnet = onMemnet
	Numbered = numbered
	AddrOf   = addrOf
	LiveHeap = liveHeap
	Pass     = pass
)

// StartBare starts a transport at addr, with no node above it.
func StartBare(t *testing.T, n *memnet.Network, addr string, config Config) *Transport {
	return startPlayer(t, n, addr, config).Transport
}
