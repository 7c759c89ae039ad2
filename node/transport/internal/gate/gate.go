// Package gate bounds the connections and handshakes that others can make a node hold.
package gate

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/transport/internal/quota"
)

// An address is one IPv4 address or one IPv6 /64. Loopback has no limits of its own.
const (
	MaxInbound           = 1024
	MaxInboundPerAddress = 256 // several containers of players behind one NAT
	MaxHandshakes        = 256 // under way, or failed within failedHandshakeTime

	handshakesPerSecond = 100 // from one address
	handshakeBurst      = 256
	// failedHandshakeTime is how long, from its start, a handshake that admits nobody keeps its place.
	failedHandshakeTime = 10 * time.Second
)

// Gate limits everything that comes in: connections, circuits, and the links on circuits. Each is
// charged to the address that it comes from, which for the last two is the relay's. The zero Gate is ready for use.
//
// A handshake lasts until the peer is admitted to the mesh. One that fails keeps its place for
// failedHandshakeTime, so the limits on handshakes also bound what outsiders can make a node send.
type Gate struct {
	mu          sync.Mutex
	open        quota.Places // one for each Ticket, admitted or not, until its context ends
	handshaking quota.Places // one for each Ticket that is not admitted; it may outlast the one in open
	handshakes  quota.Buckets
}

// Ticket is one entry through the gate.
type Ticket struct {
	// Admit ends the handshake, because the peer has shown that it belongs to the mesh.
	Admit func()
}

// WantsProofOfAddress asks for a Retry once half of any limit is used. A first packet's source address
// can be forged, and so a forger cannot use up the rest.
func (g *Gate) WantsProofOfAddress(addr net.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.hasRoom(address.EndpointOf(addr), 2)
}

// hasRoom says whether from would be within every limit if all that is held counted so many times.
func (g *Gate) hasRoom(from netip.AddrPort, times int) bool {
	if times*g.open.Total >= MaxInbound || times*g.handshaking.Total >= MaxHandshakes {
		return false
	}
	site := address.SiteOf(from)
	return from.Addr().IsLoopback() ||
		times*g.open.BySite[site] < MaxInboundPerAddress &&
			quota.WithinShare(times*g.handshaking.BySite[site], MaxHandshakes-g.handshaking.Total)
}

// Enter returns a Ticket that lasts as long as ctx, or nil if a limit is reached.
func (g *Gate) Enter(ctx context.Context, from netip.AddrPort) *Ticket {
	site := address.SiteOf(from)
	loopback := from.Addr().IsLoopback()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.hasRoom(from, 1) || !loopback && !g.handshakes.Of(site, handshakesPerSecond, handshakeBurst).Allow() {
		return nil
	}
	g.open.Add(site, 1)
	g.handshaking.Add(site, 1)
	endHandshake := sync.OnceFunc(func() { g.endHandshake(site) })
	heldUntil := time.Now()
	if !loopback {
		heldUntil = heldUntil.Add(failedHandshakeTime)
	}
	context.AfterFunc(ctx, func() {
		g.leave(site)
		time.AfterFunc(time.Until(heldUntil), endHandshake)
	})
	return &Ticket{Admit: endHandshake}
}

func (g *Gate) endHandshake(site netip.Prefix) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.handshaking.Add(site, -1)
}

func (g *Gate) leave(site netip.Prefix) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open.Add(site, -1)
}
