package transport

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/quon/quon/node/wire"
)

// A relayed link moves to a direct connection without losing or reordering a reliable message:
//
//  1. At the moment that DCUtR picks, both ends dial. A connection that opens names the link's token.
//  2. The end that accepted the link offers each such connection; the end that dialled it takes one.
//  3. Each end writes a last frameMove on the old path, and goes on writing on the new one. It reads
//     the old path up to the other's frameMove, and then the new one.
const retireTimeout = 30 * time.Second

// punchEndpoints returns where a peer with a relayed link may try to reach this node.
func (t *Transport) punchEndpoints(peer wire.ID) (endpoints []netip.AddrPort) {
	if l := t.linkTo(peer, (*Link).Relayed); l != nil {
		for _, r := range t.self.direct().usable(l.path().distance()) {
			endpoints = append(endpoints, r.endpoint)
		}
	}
	return endpoints
}

// punch dials a peer that is dialling this node, and returns once their link is direct or ctx ends.
func (t *Transport) punch(ctx context.Context, peer wire.ID, endpoints []netip.AddrPort) {
	l := t.linkTo(peer, (*Link).Relayed)
	if l == nil {
		return
	}
	old, relayed := l.path().(*relayedPath)
	if !relayed || !old.punches.Allow() {
		return
	}
	var routes address
	for _, e := range endpoints {
		routes = routes.with(route{endpoint: e})
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, try := range t.chargedTo(payerOf(old), t.directAttempts(peer, routes.usable(old.far), false)) {
		t.spawn(func() {
			o, err := try(ctx)
			if err == nil && t.greet(o, flagMove) == nil && writeFrame(o.path, frameMove, old.token) == nil {
				l.offerPath(o.path)
			}
		})
	}
	select {
	case <-old.ended: // after a move, or with the link
	case <-ctx.Done():
	}
}

// acceptMove finds the link that the peer opened p for.
func (t *Transport) acceptMove(peer wire.ID, p path) {
	token, err := awaitFrame(t.ctx, p, frameMove)
	if err != nil {
		return
	}
	if l := t.linkTo(peer, func(l *Link) bool { return l.Relayed() && bytes.Equal(l.path().session(), token) }); l != nil {
		l.offerPath(p)
	} else {
		p.abort(codeDone)
	}
}

// offerPath moves l to p if both ends settle on it.
func (l *Link) offerPath(p path) {
	if !l.dialed && writeFrame(p, frameMove, nil) != nil {
		return
	}
	if _, err := awaitFrame(l.transport.ctx, p, frameMove); err == nil && !l.moveTo(p) {
		p.abort(codeDone)
	}
}

func (l *Link) moveTo(p path) bool {
	o := &l.out
	o.mu.Lock()
	defer o.mu.Unlock()
	old, relayed := l.path().(*relayedPath)
	if !relayed || o.closing || o.held {
		return false
	}
	old.lane = o.stream
	old.lane.push(frameMove, nil)
	old.lane.wake()
	o.stream = &lane{mu: &o.mu, path: p}
	if l.dialed {
		o.stream.push(frameMove, nil)
		o.stream.wake()
	}
	l.current.Store(&p)
	old.next <- p
	return true
}

// follow returns the path on which the peer goes on, once its frameMove has ended this one.
func (p *relayedPath) follow() (path, error) {
	select {
	case next := <-p.next:
		go p.retire()
		return next, nil
	case <-p.ended:
	case <-time.After(helloTimeout):
	}
	return nil, errors.New("the link was lost while it moved to a direct path")
}

// retire ends a path that has been read to its end, once the peer says the same by ending its side.
func (p *relayedPath) retire() {
	defer time.AfterFunc(retireTimeout, func() { p.abort(codeFailed) }).Stop()
	p.lane.mu.Lock()
	p.lane.ending = true
	p.lane.wake()
	p.lane.mu.Unlock()
	_, _, _ = p.nextFrame()
	p.abort(codeDone)
}
