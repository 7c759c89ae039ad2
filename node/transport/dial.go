package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/libp2p/go-libp2p/core/sec"
	"github.com/quic-go/quic-go"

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

// opened is a path whose far end has proved its identity, but not yet its mesh.
type opened struct {
	peer wire.ID
	path path
}

// Dial links to a target, and returns after LinkUp. An address is trusted if the operator gave it;
// any other is hearsay, to which the address policy applies.
//
// A mesh without a key saves a round trip: the link is up once the peer has proved its identity, and
// a refusal comes through LinkDown.
func (t *Transport) Dial(ctx context.Context, target Target, trusted bool) (*Link, error) {
	if target.ID == t.id {
		return nil, ErrSelf
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.ctx, func() { cancel(ErrClosed) })()
	if t.ctx.Err() != nil {
		return nil, ErrClosed
	}
	routes := address(nil).appendUsable(target.Addr, scopeNone)
	if trusted {
		t.pins.add(target.ID, routes)
	} else {
		routes = t.believable(target)
	}
	o, err := firstOf(ctx, t.attempts(target, routes, trusted))
	if errors.Is(err, ErrNoAddress) {
		t.drops.add(DropDialPolicy)
	}
	if err != nil {
		return nil, err
	}
	l := t.newLink(o.peer, o.path)
	l.dialed, l.trusted, l.claims = true, trusted, routes
	// A joiner that needs a relay gets one first, so that those who answer its join can reach it.
	joinsRelay := trusted && isRelay(o.path)
	if t.config.MeshKey != "" || joinsRelay {
		l.out.hold(false)
		greeting, err := t.awaitHello(ctx, o.peer, o.path)
		if err != nil {
			return nil, err
		}
		l.takeHello(greeting)
	}
	if joinsRelay && t.relays.reservedForJoin(ctx) {
		l.sendHello()
	}
	up := make(chan struct{})
	if err := t.start(l, up); err != nil {
		return nil, err
	}
	<-up
	t.keepPunching(l, o.path)
	return l, nil
}

func isRelay(p path) bool {
	return p.direct() != nil && p.direct().ConnectionState().TLS.NegotiatedProtocol == relayProtocol
}

// attempts returns the ways to a peer, best first.
func (t *Transport) attempts(target Target, routes address, trusted bool) []attempt {
	want := target.ID
	// Between a relay and its client, the address that already works beats any hearsay.
	if client := t.clients.pathTo(want); client != nil {
		routes = address{{endpoint: client.remote()}}
	} else if relay, met := t.relays.find(want); met && !trusted {
		routes = address{{endpoint: relay.at}}.appendUsable(routes.append(nil), scopeNone)
	}
	return append(t.directAttempts(want, routes, trusted), t.relayedAttempts(want, routes, t.payerFor(target.From))...)
}

// directAttempts returns a way to dial each direct route that the socket can reach.
func (t *Transport) directAttempts(want wire.ID, routes address, trusted bool) (attempts []attempt) {
	for _, r := range routes {
		if r.relayed() || !t.socket.reaches(r.endpoint.Addr()) {
			continue
		}
		attempts = append(attempts, func(ctx context.Context) (opened, error) {
			return t.dialDirect(ctx, want, r.endpoint, trusted, quicConfig(1))
		})
		if r.endpoint.Addr().IsLoopback() {
			break // the peer is on this host, so no other route can do better
		}
	}
	return attempts
}

func (t *Transport) dialDirect(ctx context.Context, want wire.ID, to netip.AddrPort, trusted bool, limits *quic.Config) (opened, error) {
	want, err := t.pins.narrow(to, want)
	if err != nil {
		return opened{}, err
	}
	refund, allowed := func() {}, true
	if !trusted {
		refund, allowed = t.policy.awaitDial(ctx, to)
	}
	if !allowed {
		t.drops.add(DropDialPolicy)
		return opened{}, fmt.Errorf("dial %s: %w", to, errDialCap)
	}
	config, key := t.handshakeTLS(want)
	// The connection keeps its context's values for life, so it gets none of the caller's.
	dialCtx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	conn, err := t.quic.Dial(dialCtx, net.UDPAddrFromAddrPort(to), config, limits)
	if mismatch, ok := errors.AsType[sec.ErrPeerIDMismatch](err); ok {
		got, _ := wire.IDFromPeer(mismatch.Actual)
		return opened{}, &IdentityError{At: to, Want: want, Got: got}
	}
	if err != nil {
		if ctx.Err() != nil {
			return opened{}, fmt.Errorf("no answer from %s: %w", to, context.Cause(ctx))
		}
		return opened{}, fmt.Errorf("dial %s: %w", to, closeReason(err))
	}
	refund()
	peer, err := key.id()
	if peer == t.id {
		err = ErrSelf
	}
	stream, streamErr := conn.OpenStream()
	if err := errors.Join(err, closeReason(streamErr)); err != nil {
		closeConn(conn, codeFailed)
		return opened{}, err
	}
	return opened{peer, newDirectPath(conn, stream)}, nil
}
