package transport

import (
	"context"
	"errors"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

// Target is a peer to dial.
type Target struct {
	// ID is the identity that must answer. Zero accepts whoever does. In a trusted Target it pins Addr.
	ID   wire.ID
	Addr wire.Addr
	// From is the peer that gave Addr. If it is zero, or was never linked, the address policy
	// assumes the farthest peer that this node has met.
	From wire.ID
}

// anyone stands for whichever identity answers.
var anyone wire.ID

// dialer makes a link to a Target, by the first path to it that opens.
type dialer struct {
	id       wire.ID
	closing  context.Context // ends when the transport starts to close
	pins     *pins
	policy   *addressPolicy
	direct   *directDialer
	relayed  *relayDialer
	known    *knownRelays
	reserver *reserver
	server   *relayServer // nil unless this node is a relay
	greeter  *greeter
	runner   *linkRunner
	puncher  *puncher
	drops    *dropCounters
}

func (d *dialer) dial(ctx context.Context, target Target, trusted bool) (*Link, error) {
	if target.ID == d.id {
		return nil, ErrSelf
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(d.closing, func() { cancel(ErrClosed) })()
	if d.closing.Err() != nil {
		return nil, ErrClosed
	}
	var routes address.List
	if trusted {
		routes = address.Decode(target.Addr, address.ScopeNone)
		d.pins.add(target.ID, routes)
	} else {
		routes = d.policy.believable(target)
	}
	o, err := firstOf(ctx, d.attempts(target, routes, trusted))
	if errors.Is(err, ErrNoAddress) {
		d.drops.add(DropDialPolicy)
	}
	if err != nil {
		return nil, err
	}
	l := newLink(o, d.greeter, d.drops)
	l.dialed = true
	l.trusted = trusted
	l.claims = routes
	if err := d.bringUp(ctx, l); err != nil {
		return nil, err
	}
	return l, nil
}

// attempts returns the ways to a peer, best first.
func (d *dialer) attempts(target Target, routes address.List, trusted bool) []attempt {
	want := target.ID
	// Between a relay and its client, the address that already works beats any hearsay.
	if client := d.server.pathTo(want); client != nil {
		routes = address.Direct(client.remote())
	} else if relay, met := d.known.find(want); met && !trusted {
		routes = address.Direct(relay.at).AppendUsable(routes.Append(nil), address.ScopeNone)
	}
	return append(d.direct.attempts(want, routes, trusted), d.relayed.attempts(want, routes, d.policy.payerFor(target.From))...)
}

// bringUp returns after LinkUp. It first waits for the peer's greeting if that must come before any message.
func (d *dialer) bringUp(ctx context.Context, l *Link) error {
	// A joiner that needs a relay gets one first, so that those who answer its join can reach it.
	joinsRelay := l.trusted && isRelay(l.first)
	if d.greeter.keyed() || joinsRelay {
		l.out.hold(false)
		if err := d.runner.awaitGreeting(ctx, l); err != nil {
			return err
		}
	}
	if joinsRelay && d.reserver.reservedForJoin(ctx) {
		l.greet()
	}
	up, err := d.runner.start(l)
	if err != nil {
		return err
	}
	<-up
	d.puncher.keepPunching(l)
	return nil
}

func isRelay(p path) bool {
	return p.direct() != nil && p.direct().ConnectionState().TLS.NegotiatedProtocol == relayProtocol
}
