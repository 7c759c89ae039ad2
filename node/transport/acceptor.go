package transport

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"slices"

	"github.com/quic-go/quic-go"
	"go.uber.org/zap"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/transport/internal/circuit"
	"github.com/quon/quon/node/transport/internal/gate"
)

// acceptor lets in what peers open, admits them to the mesh, and hands each path to the part that its greeting asks for.
type acceptor struct {
	gate gate.Gate

	workers  *workers
	hasRoom  func() bool // Handler.Admit
	pins     *pins
	greeter  *greeter
	runner   *linkRunner
	prober   *prober
	puncher  *puncher
	client   *relayClient
	server   *relayServer // nil unless this node is a relay
	sessions *relaySessions
	drops    *dropCounters
	log      *zap.Logger
}

// arrival is what is known of an inbound QUIC connection, whose context carries it.
type arrival struct {
	ticket *gate.Ticket
	key    peerKey // set when its TLS handshake starts
}

type arrivalKey struct{}

func arrivalOf(ctx context.Context) *arrival { return ctx.Value(arrivalKey{}).(*arrival) }

// listen starts to accept connections.
func (a *acceptor) listen(on *quic.Transport, credentials *credentials) error {
	on.VerifySourceAddress = a.gate.WantsProofOfAddress
	on.ConnContext = a.enterConnection
	streams := int64(1)
	if a.server != nil {
		streams = circuit.MaxStreams
	}
	listener, err := on.Listen(a.serverTLS(credentials), quicConfig(streams))
	if err != nil {
		return err
	}
	a.workers.spawn(func() { a.acceptAll(listener) })
	return nil
}

func (a *acceptor) serverTLS(credentials *credentials) *tls.Config {
	return &tls.Config{
		SessionTicketsDisabled: true,
		GetConfigForClient: func(client *tls.ClientHelloInfo) (*tls.Config, error) {
			config, key := credentials.handshakeTLS(anyone)
			arrivalOf(client.Context()).key = key
			if a.server == nil {
				config.NextProtos = []string{linkProtocol}
			}
			return config, nil
		},
	}
}

// enter decides on anything inbound before any cryptography is spent on it. It returns a ticket that
// lasts as long as ctx, or nil.
func (a *acceptor) enter(ctx context.Context, from netip.AddrPort) *gate.Ticket {
	var ticket *gate.Ticket
	if a.hasRoom() {
		ticket = a.gate.Enter(ctx, from)
	}
	if ticket == nil {
		a.drops.add(DropInboundLimit)
	}
	return ticket
}

func (a *acceptor) enterConnection(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	ticket := a.enter(ctx, address.EndpointOf(client.RemoteAddr))
	if ticket == nil {
		return nil, ErrBusy
	}
	return context.WithValue(ctx, arrivalKey{}, &arrival{ticket: ticket}), nil
}

func (a *acceptor) enterCircuit(ctx context.Context, relay net.Addr) (admit func(), ok bool) {
	ticket := a.enter(ctx, address.EndpointOf(relay))
	if ticket == nil {
		return nil, false
	}
	return ticket.Admit, true
}

func (a *acceptor) acceptAll(listener *quic.Listener) {
	for {
		conn, err := listener.Accept(a.workers.ctx)
		if err != nil {
			return
		}
		a.workers.fork(func() { a.acceptDirect(conn) })
	}
}

func (a *acceptor) acceptDirect(conn *quic.Conn) {
	arrived := arrivalOf(conn.Context())
	ctx, cancel := context.WithTimeout(a.workers.ctx, greetingTimeout)
	defer cancel()
	peer, err := arrived.key.id()
	if err == nil {
		_, err = a.pins.narrow(address.EndpointOf(conn.RemoteAddr()), peer)
	}
	var stream *quic.Stream
	if err == nil {
		stream, err = conn.AcceptStream(ctx)
	}
	if err != nil {
		closeConn(conn, codeFailed)
		return
	}
	a.answer(ctx, arrived.ticket, opened{peer, newDirectPath(conn, stream)})
}

// acceptStream takes a stream that a peer has opened through one of this node's relays.
func (a *acceptor) acceptStream(stream *circuit.Stream) {
	a.workers.spawn(func() { a.acceptRelayed(stream) })
}

// acceptRelayed returns when the path is gone, since it holds the path's place in the gate.
func (a *acceptor) acceptRelayed(stream *circuit.Stream) {
	inside, leave := context.WithCancel(context.Background())
	defer leave()
	via := a.sessions.openTo(stream.Relay)
	var ticket *gate.Ticket
	if via != nil {
		ticket = a.enter(inside, via.path.remote())
	}
	if ticket == nil {
		stream.Abort(uint32(codeFailed))
		return
	}
	ctx, cancel := context.WithTimeout(a.workers.ctx, greetingTimeout)
	defer cancel()
	far, err := via.locate(ctx, stream.Peer, nil)
	if err != nil {
		stream.Abort(uint32(codeFailed))
		return
	}
	p := newRelayedPath(stream, via, far)
	if token, err := awaitFrame(ctx, p, frameMove); err == nil {
		p.token = slices.Clone(token)
		a.answer(ctx, ticket, opened{stream.Peer, p})
	}
	select {
	case <-p.gone():
	case <-a.workers.ctx.Done():
	}
}

// answer admits or refuses a peer, whose greeting is due before ctx ends. It says nothing to one that is not
// of this mesh.
func (a *acceptor) answer(ctx context.Context, ticket *gate.Ticket, o opened) {
	g, err := a.greeter.await(ctx, o.peer, o.path)
	if err != nil {
		a.drops.add(DropRefused)
		a.log.Debug("refused a link", zap.Stringer("from", o.path.remote()), zap.Error(err))
		return
	}
	ticket.Admit()
	switch direct := o.path.direct() != nil; {
	case !g.has(flagCircuits | flagReserveRequest | flagMove | flagProbe):
		a.acceptLink(o, g)
	case direct && g.has(flagProbe):
		a.prober.answer(o)
	case direct && g.has(flagMove):
		a.puncher.acceptMove(o)
	case direct && g.has(flagReserveRequest):
		a.client.answerReserveRequest(o)
	case direct && a.server != nil:
		a.server.serve(o)
	default:
		o.path.abort(codeFailed)
	}
}

func (a *acceptor) acceptLink(o opened, g greeting) {
	l := newLink(o, a.greeter, a.drops)
	l.observer = g.has(flagObserver)
	a.runner.takeGreeting(l, g)
	if _, err := a.runner.start(l); err == nil { // if not, it has told the peer
		a.puncher.keepPunching(l)
	}
}
