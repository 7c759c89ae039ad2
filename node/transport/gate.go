package transport

import (
	"context"
	"net"
	"net/netip"
	"sync"
)

// gate limits inbound connections, in all and per site.
//
// A first packet's source address can be forged. So once half of any limit is used, newcomers must
// prove their address with a Retry, and a forger cannot use up the rest.
type gate struct {
	mu          sync.Mutex
	open        int // connections, shaking hands or not
	handshaking int
	perSite     tally[netip.Prefix]
	handshakes  budgets
}

// ticket is an inbound connection's place inside the gate.
type ticket struct {
	key peerKey
	// settle marks the end of the handshake, however it went.
	settle func()
}

type ticketKey struct{}

func ticketOf(ctx context.Context) *ticket { return ctx.Value(ticketKey{}).(*ticket) }

func (g *gate) wantsProofOfAddress(addr net.Addr) bool {
	from := endpointOf(addr)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.handshaking >= maxHandshakes/2 {
		return true
	}
	bucket, seen := g.handshakes.buckets[siteOf(from)]
	return seen && bucket.Tokens() < handshakeBurst/2
}

// enter returns a ticket that lasts as long as the connection's ctx, or nil if a limit is reached.
func (g *gate) enter(ctx context.Context, from netip.AddrPort) *ticket {
	site := siteOf(from)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open >= maxInbound || g.handshaking >= maxHandshakes {
		return nil
	}
	if !from.Addr().IsLoopback() &&
		(g.perSite[site] >= maxInboundPerAddress || !g.handshakes.of(site, handshakesPerSecond, handshakeBurst).Allow()) {
		return nil
	}
	g.open++
	g.handshaking++
	g.perSite.add(site, 1)
	entry := &ticket{settle: sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.handshaking--
	})}
	context.AfterFunc(ctx, func() {
		entry.settle()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.open--
		g.perSite.add(site, -1)
	})
	return entry
}
