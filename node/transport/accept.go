package transport

import (
	"context"
	"fmt"

	"github.com/quic-go/quic-go"
	"go.uber.org/zap"

	"github.com/quon/quon/node/wire"
)

// admitConnection decides on an inbound connection before any cryptography is spent on it.
func (t *Transport) admitConnection(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	if entry := t.gate.enter(ctx, endpointOf(client.RemoteAddr)); entry != nil && t.handler.Admit() {
		return context.WithValue(ctx, ticketKey{}, entry), nil
	}
	t.drops.add(DropInboundLimit)
	return nil, ErrBusy
}

func (t *Transport) acceptAll(listener *quic.Listener) {
	for {
		conn, err := listener.Accept(t.ctx)
		if err != nil {
			return
		}
		t.workers.Go(func() { t.accept(conn) })
	}
}

func (t *Transport) accept(conn *quic.Conn) {
	entry := ticketOf(conn.Context())
	entry.settle()
	ctx, cancel := context.WithTimeout(t.ctx, helloTimeout)
	defer cancel()
	peer, err := entry.key.id()
	var stream *quic.Stream
	if err == nil {
		stream, err = conn.AcceptStream(ctx)
	}
	if err != nil {
		closeConn(conn, codeFailed)
		return
	}
	t.answer(peer, newDirectPath(conn, stream))
}

// answer admits or refuses the peer that opened p. It says nothing to one that is not of this mesh.
func (t *Transport) answer(peer wire.ID, p path) {
	greeting, err := t.awaitHello(t.ctx, peer, p)
	if err != nil {
		t.drops.add(DropRefused)
		t.config.Log.Debug("refused a link", zap.Stringer("from", p.remote()), zap.Error(err))
		return
	}
	l := t.newLink(peer, p)
	l.observer = greeting.has(flagObserver)
	l.takeHello(greeting)
	_ = t.start(l, nil) // it has told the peer
}

// awaitHello reads and checks the peer's hello. If it fails, it aborts p.
func (t *Transport) awaitHello(ctx context.Context, peer wire.ID, p path) (h hello, err error) {
	ctx, cancel := context.WithTimeout(ctx, helloTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { p.abort(codeFailed) })
	kind, body, err := p.nextFrame()
	if !stop() {
		return h, fmt.Errorf("no hello from the peer: %w", context.Cause(ctx))
	}
	if err == nil && (kind != frameHello || peer == t.id) {
		err = errMalformed
	}
	if err == nil {
		h, err = parseHello(body)
	}
	if err == nil {
		err = t.checkHello(h, peer, p)
	}
	if err != nil {
		p.abort(codeFor(err))
	}
	return h, err
}
