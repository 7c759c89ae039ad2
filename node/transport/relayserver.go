package transport

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"sync"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

// The summons that clients at one address may ask for, answered or not.
const (
	summonsPerSecond = 50
	summonsBurst     = 200
)

// relayClients are the nodes that a relay serves.
type relayClients struct {
	mu      sync.Mutex
	paths   map[wire.ID]path
	perSite tally[netip.Prefix]
	summons budgets
}

func newRelayClients() *relayClients {
	return &relayClients{paths: map[wire.ID]path{}}
}

func (c *relayClients) allowSummons(payer netip.Prefix) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.summons.of(payer, summonsPerSecond, summonsBurst).Allow()
}

// add lists a client in place of any earlier self, which may have crashed. It returns nil at a limit.
func (c *relayClients) add(client wire.ID, p path) (remove func()) {
	site := siteOf(p.remote())
	c.mu.Lock()
	defer c.mu.Unlock()
	earlier := c.paths[client]
	if earlier == nil && len(c.paths) >= circuit.MaxClients {
		return nil
	}
	if (earlier == nil || siteOf(earlier.remote()) != site) && c.perSite[site] >= circuit.MaxClientsPerAddress {
		return nil
	}
	if earlier != nil {
		earlier.abort(codeDone)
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
	for err == nil && t.greetClient(client, p) == nil && pause(p.gone(), relayKeepAlive/2) {
		_, _, err = p.nextFrame()
	}
}

// greetClient also tells the client of another relay, to move to if this one is lost.
func (t *Transport) greetClient(client wire.ID, p path) error {
	h := t.helloFor(client, p)
	h.claims = t.relays.spareForClients().usable(p.distance()).append(h.claims)
	return writeFrame(p, frameHello, h.encode())
}

// locateClient answers relaySession.locate. The question is a peer's ID and, perhaps, its address.
func (t *Transport) locateClient(ctx context.Context, from wire.ID, question []byte) []byte {
	var peer wire.ID
	asker := t.clients.pathTo(from)
	if asker == nil || len(question) < len(peer) {
		return nil
	}
	hearsay := question[copy(peer[:], question):]
	if t.clients.pathTo(peer) == nil && t.clients.allowSummons(payerOf(asker)) {
		t.summon(ctx, peer, address(nil).appendUsable(hearsay, asker.distance()), payerOf(asker))
	}
	if p := t.clients.pathTo(peer); p != nil {
		return []byte{byte(p.distance())}
	}
	return nil
}

// summon asks a peer to become a client, and waits until it has or will not.
func (t *Transport) summon(ctx context.Context, peer wire.ID, routes address, payer netip.Prefix) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()
	o, err := firstOf(ctx, t.chargedTo(payer, t.directAttempts(peer, routes, false)))
	if err == nil && t.greet(o, flagSummons) == nil {
		if _, err := awaitFrame(ctx, o.path, frameHello); !errors.Is(err, io.EOF) {
			o.path.abort(codeFailed)
		}
	}
}
