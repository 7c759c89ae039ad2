package transport

import (
	"context"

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
	switch direct := p.direct() != nil; {
	case !greeting.has(flagCircuits | flagSummons | flagMove):
		l := t.newLink(peer, p)
		l.observer = greeting.has(flagObserver)
		l.takeHello(greeting)
		_ = t.start(l, nil) // it has told the peer
	case direct && greeting.has(flagMove):
		t.acceptMove(peer, p)
	case direct && greeting.has(flagSummons):
		t.answerSummons(peer, p)
	case direct && t.config.Relay:
		t.serveClient(peer, p)
	default:
		p.abort(codeFailed)
	}
}
