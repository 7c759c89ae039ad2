package transport

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"
)

// gate limits everything that comes in: connections, circuits, and the links on circuits. Each is
// charged to the address that it comes from, which for the last two is the relay's.
//
// A handshake lasts until the peer is admitted to the mesh. One that fails keeps its place for
// failedHandshakeTime, so the limits on handshakes also bound what outsiders can make a node send.
type gate struct {
	mu          sync.Mutex
	open        int // admitted or not
	perSite     tally[netip.Prefix]
	handshaking places
	handshakes  budgets
}

// ticket is one entry through the gate.
type ticket struct {
	// admit ends the handshake, because the peer has shown that it belongs to the mesh.
	admit func()
	key   peerKey // of a QUIC connection
}

type ticketKey struct{}

func ticketOf(ctx context.Context) *ticket { return ctx.Value(ticketKey{}).(*ticket) }

// wantsProofOfAddress asks for a Retry once half of any limit is used. A first packet's source address
// can be forged, and so a forger cannot use up the rest.
func (g *gate) wantsProofOfAddress(addr net.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.hasRoom(endpointOf(addr), 2)
}

// hasRoom says whether from would be within every limit if all that is held counted so many times.
func (g *gate) hasRoom(from netip.AddrPort, times int) bool {
	if times*g.open >= maxInbound || times*g.handshaking.total >= maxHandshakes {
		return false
	}
	site := siteOf(from)
	return from.Addr().IsLoopback() ||
		times*g.perSite[site] < maxInboundPerAddress &&
			withinShare(times*g.handshaking.bySite[site], maxHandshakes-g.handshaking.total)
}

// enter returns a ticket that lasts as long as ctx, or nil if a limit is reached.
func (g *gate) enter(ctx context.Context, from netip.AddrPort) *ticket {
	site := siteOf(from)
	loopback := from.Addr().IsLoopback()
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.hasRoom(from, 1) || !loopback && !g.handshakes.of(site, handshakesPerSecond, handshakeBurst).Allow() {
		return nil
	}
	g.open++
	g.perSite.add(site, 1)
	g.handshaking.add(site, 1)
	endHandshake := sync.OnceFunc(func() { g.endHandshake(site) })
	heldUntil := time.Now()
	if !loopback {
		heldUntil = heldUntil.Add(failedHandshakeTime)
	}
	context.AfterFunc(ctx, func() {
		g.leave(site)
		time.AfterFunc(time.Until(heldUntil), endHandshake)
	})
	return &ticket{admit: endHandshake}
}

func (g *gate) endHandshake(site netip.Prefix) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.handshaking.add(site, -1)
}

func (g *gate) leave(site netip.Prefix) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open--
	g.perSite.add(site, -1)
}
