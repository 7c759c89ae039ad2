package transport

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"sync"

	"golang.org/x/time/rate"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

const (
	summonsPerSecond = 50
	summonsBurst     = 200
)

// relayClients are the nodes that a relay serves.
type relayClients struct {
	mu      sync.Mutex
	paths   map[wire.ID]path
	perSite tally[netip.Prefix]
	summons *rate.Limiter
}

func newRelayClients() *relayClients {
	return &relayClients{paths: map[wire.ID]path{}, summons: rate.NewLimiter(summonsPerSecond, summonsBurst)}
}

// add lists a client in place of any earlier self, which may have crashed. It returns nil at a limit.
func (c *relayClients) add(client wire.ID, p path) (remove func()) {
	site := siteOf(p.remote())
	c.mu.Lock()
	defer c.mu.Unlock()
	if earlier := c.paths[client]; earlier != nil {
		earlier.abort(codeDone)
	} else if len(c.paths) >= circuit.MaxClients || c.perSite[site] >= circuit.MaxClientsPerAddress {
		return nil
	}
	c.paths[client] = p
	c.perSite.add(site, 1)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.perSite.add(site, -1)
		if c.paths[client] == p {
			delete(c.paths, client)
		}
	}
}

// pathTo returns the path to a client, or nil. A node that is no relay has none.
func (c *relayClients) pathTo(client wire.ID) path {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.paths[client]
}

// serveClient runs the relay's end of a relaySession, whose first hello has been read.
func (t *Transport) serveClient(client wire.ID, p path) {
	defer p.abort(codeFailed)
	remove := t.clients.add(client, p)
	if remove == nil {
		t.drops.add(DropInboundLimit)
		return
	}
	defer remove()
	host, err := t.circuits()
	if err == nil {
		err = host.Attach(client, p.direct())
	}
	for err == nil && t.greet(opened{client, p}, 0) == nil && pause(p.gone(), relayKeepAlive/2) {
		_, _, err = p.nextFrame()
	}
}

// locateClient answers relaySession.locate. The question is a peer's ID and, perhaps, its address.
func (t *Transport) locateClient(ctx context.Context, from wire.ID, question []byte) []byte {
	var peer wire.ID
	asker := t.clients.pathTo(from)
	if asker == nil || len(question) < len(peer) {
		return nil
	}
	hearsay := question[copy(peer[:], question):]
	if t.clients.pathTo(peer) == nil && t.clients.summons.Allow() {
		t.summon(ctx, peer, address(nil).appendUsable(hearsay, asker.distance()))
	}
	if p := t.clients.pathTo(peer); p != nil {
		return []byte{byte(p.distance())}
	}
	return nil
}

// summon asks a peer to become a client, and waits until it has or will not.
func (t *Transport) summon(ctx context.Context, peer wire.ID, routes address) {
	o, err := firstOf(ctx, t.directAttempts(peer, routes, false))
	if err == nil && t.greet(o, flagSummons) == nil {
		if _, err := awaitFrame(ctx, o.path, frameHello); !errors.Is(err, io.EOF) {
			o.path.abort(codeFailed)
		}
	}
}
