package transport

import (
	"net"
	"testing"
)

// The fake network, for tests of whole nodes, which cannot be in this package.

type FakeNet = fakeNet

func OnFakeNet(t *testing.T, test func(*testing.T, *FakeNet)) { onFakeNet(t, test) }

func (n *fakeNet) At(addr string) func(net.PacketConn) net.PacketConn { return n.at(addr) }
func (n *fakeNet) Socket(addr string) net.PacketConn                  { return n.socket(addr) }

// Player starts a bare transport at addr.
func (n *fakeNet) Player(t *testing.T, addr string, config Config) *Transport {
	return n.player(t, addr, config).Transport
}

// BytesTo returns what was sent to an IP address since the last call.
func (n *fakeNet) BytesTo(ip string) (total int) {
	for _, p := range n.takeLog() {
		if p.to.Addr().String() == ip {
			total += len(p.data)
		}
	}
	return total
}

// NAT is a home router.
type NAT = nat

// Behind routes all packets through routers.
func (n *fakeNet) Behind(routers ...*NAT) { n.setRoute(behind(routers...)) }

var (
	NewNAT   = newNAT
	Numbered = numbered
	AddrOf   = addrOf
	LiveHeap = liveHeap
	Pass     = pass
)
