package transport

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

var errRelaySilent = errors.New("it does not answer")

// relayDialer opens a path to a peer through a relay.
type relayDialer struct {
	id       wire.ID
	client   *relayClient
	sessions *relaySessions
	reserver *reserver
	self     *address.Own
}

// relayedTarget is a peer to reach through a relay.
type relayedTarget struct {
	id wire.ID
	// askAt is where the relay is to send the peer a reserve request first. It is nil if the peer has a reservation.
	askAt address.List
}

// attempts returns a way through each of a peer's relays. A peer that has none, and only
// private addresses, may be within reach of this node's own relay, as a container is of its seed.
func (d *relayDialer) attempts(want wire.ID, routes address.List, payer netip.Prefix) (attempts []attempt) {
	through := func(via address.Route, target relayedTarget) {
		if !via.Relayed() || via.Relay == d.id || via.Relay == want || want == anyone {
			return
		}
		attempts = append(attempts, func(ctx context.Context) (opened, error) {
			p, err := d.dial(ctx, via, payer, target)
			if err != nil {
				return opened{}, fmt.Errorf("through the relay %s: %w", via.Relay, err)
			}
			return opened{want, p}, nil
		})
	}
	for _, r := range routes {
		through(r, relayedTarget{id: want})
	}
	notPrivate := func(r address.Route) bool { return r.Relayed() || address.ScopeOf(r.Endpoint) != address.ScopePrivate }
	if len(routes) > 0 && !slices.ContainsFunc(routes, notPrivate) {
		through(d.self.Relay(), relayedTarget{id: want, askAt: routes})
	}
	return attempts
}

// dial goes through the relay that a peer's address names, on the word of payer. If that fails
// it tries this node's own relay, since the clients of a relay that is lost move on together.
func (d *relayDialer) dial(ctx context.Context, via address.Route, payer netip.Prefix, target relayedTarget) (path, error) {
	named, err := d.client.sessionFor(via, payer)
	if err == nil {
		var p path
		if p, err = d.dialWhileAnswering(ctx, named, target); err == nil {
			return p, nil
		}
	}
	own := d.reserver.await(ctx)
	if own == nil || own.relay == target.id || own == named && !errors.Is(err, errRelaySilent) {
		return nil, err
	}
	p, ownErr := d.dialWhileAnswering(ctx, own, target)
	if ownErr != nil {
		return nil, errors.Join(err, ownErr)
	}
	return p, nil
}

// dialWhileAnswering gives up as soon as the relay is silent, if this node has another to turn to.
func (d *relayDialer) dialWhileAnswering(ctx context.Context, via *relaySession, target relayedTarget) (path, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if d.sessions.await(ctx, func() bool { return via.state == silent && d.reserver.active.Load() }) == nil {
			cancel(errRelaySilent)
		}
	}()
	select {
	case <-via.ready:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if via.err != nil {
		return nil, via.err
	}
	// libp2p would use any circuit to the peer that is still open.
	for _, lost := range d.sessions.where(func(s *relaySession) bool { return s.state == silent && s != via }) {
		via.host.HangUp(lost.relay, target.id)
	}
	p, err := via.dial(ctx, target)
	if err != nil {
		return nil, errors.Join(err, context.Cause(ctx))
	}
	return p, nil
}
