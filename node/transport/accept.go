package transport

import (
	"context"
	"net"
	"net/netip"

	"github.com/quic-go/quic-go"
	"go.uber.org/zap"

	"github.com/quon/quon/node/wire"
)

// enter decides on anything inbound before any cryptography is spent on it. It returns a ticket that
// lasts as long as ctx, or nil.
func (t *Transport) enter(ctx context.Context, from netip.AddrPort) *ticket {
	var entry *ticket
	if t.handler.Admit() {
		entry = t.gate.enter(ctx, from)
	}
	if entry == nil {
		t.drops.add(DropInboundLimit)
	}
	return entry
}

func (t *Transport) enterConnection(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	entry := t.enter(ctx, endpointOf(client.RemoteAddr))
	if entry == nil {
		return nil, ErrBusy
	}
	return context.WithValue(ctx, ticketKey{}, entry), nil
}

func (t *Transport) enterCircuit(ctx context.Context, relay net.Addr) (admit func(), ok bool) {
	entry := t.enter(ctx, endpointOf(relay))
	if entry == nil {
		return nil, false
	}
	return entry.admit, true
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
	ctx, cancel := context.WithTimeout(t.ctx, helloTimeout)
	defer cancel()
	peer, err := entry.key.id()
	if err == nil {
		_, err = t.pins.narrow(endpointOf(conn.RemoteAddr()), peer)
	}
	var stream *quic.Stream
	if err == nil {
		stream, err = conn.AcceptStream(ctx)
	}
	if err != nil {
		closeConn(conn, codeFailed)
		return
	}
	t.answer(ctx, entry, peer, newDirectPath(conn, stream))
}

// answer admits or refuses the peer that opened p, whose hello is due before ctx ends. It says nothing
// to one that is not of this mesh.
func (t *Transport) answer(ctx context.Context, entry *ticket, peer wire.ID, p path) {
	greeting, err := t.awaitHello(ctx, peer, p)
	if err != nil {
		t.drops.add(DropRefused)
		t.config.Log.Debug("refused a link", zap.Stringer("from", p.remote()), zap.Error(err))
		return
	}
	entry.admit()
	switch direct := p.direct() != nil; {
	case !greeting.has(flagCircuits | flagSummons | flagMove | flagProbe):
		l := t.newLink(peer, p)
		l.observer = greeting.has(flagObserver)
		l.takeHello(greeting)
		if t.start(l, nil) == nil { // if not, it has told the peer
			t.keepPunching(l, p)
		}
	case direct && greeting.has(flagProbe):
		t.answerProbe(peer, p)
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
