package transport

import (
	"context"
	"errors"
	"net/netip"

	"github.com/quon/quon/node/wire"
)

var errRelaySilent = errors.New("it does not answer")

// dialThrough dials through the relay that a peer's address names, on the word of payer. If that fails
// it tries this node's own relay, since the clients of a relay that is lost move on together.
func (t *Transport) dialThrough(ctx context.Context, relay route, payer netip.Prefix, want wire.ID, summon address) (path, error) {
	named, err := t.sessionFor(relay, payer)
	if err == nil {
		var p path
		if p, err = t.dialWhileAnswering(ctx, named, want, summon); err == nil {
			return p, nil
		}
	}
	own := t.relays.awaitReservation(ctx)
	if own == nil || own.relay == want || own == named && !errors.Is(err, errRelaySilent) {
		return nil, err
	}
	p, ownErr := t.dialWhileAnswering(ctx, own, want, summon)
	if ownErr != nil {
		return nil, errors.Join(err, ownErr)
	}
	return p, nil
}

// dialWhileAnswering gives up as soon as the relay is silent, if this node has another to turn to.
func (t *Transport) dialWhileAnswering(ctx context.Context, via *relaySession, want wire.ID, summon address) (path, error) {
	r := &t.relays
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		if r.await(ctx, func() bool { return via.state == silent && r.reserving }) == nil {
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
	for _, lost := range r.findSessions(func(s *relaySession) bool { return s.state == silent && s != via }) {
		via.host.HangUp(lost.relay, want)
	}
	p, err := t.dialRelayed(ctx, via, want, summon)
	if err != nil {
		return nil, errors.Join(err, context.Cause(ctx))
	}
	return p, nil
}
