// Package circuit runs libp2p's circuit relay v2 and its hole punching (DCUtR) over QUIC connections
// that the transport has opened and admitted. It opens no socket and dials no address itself.
package circuit

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/core/sec"
	blankhost "github.com/libp2p/go-libp2p/p2p/host/blank"
	"github.com/libp2p/go-libp2p/p2p/host/eventbus"
	"github.com/libp2p/go-libp2p/p2p/host/peerstore/pstoremem"
	"github.com/libp2p/go-libp2p/p2p/muxer/yamux"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	"github.com/libp2p/go-libp2p/p2p/net/upgrader"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
	"github.com/libp2p/go-libp2p/p2p/security/noise"
	"github.com/multiformats/go-multistream"

	"github.com/quon/quon/node/wire"
)

// setupTimeout bounds each step that a peer could leave unfinished.
const setupTimeout = 5 * time.Second

// Config connects a Host to the transport.
type Config struct {
	Key ed25519.PrivateKey
	// Enter decides on a circuit that a relay brings in, and keeps a place for it as long as ctx lasts.
	// admit is called when the circuit carries its first Stream.
	Enter func(ctx context.Context, relay net.Addr) (admit func(), ok bool)
	// Accept is handed each Stream that a peer opens through a relay.
	Accept func(*Stream)
	// Endpoints returns this node's endpoints that a relayed peer may be told.
	Endpoints func(to wire.ID) []netip.AddrPort
	// Punch dials a relayed peer at the moment when that peer dials back.
	Punch func(ctx context.Context, peer wire.ID, at []netip.AddrPort)
	// Answer replies to Ask. If it is set, the Host is a relay.
	Answer func(ctx context.Context, from wire.ID, question []byte) []byte
}

// Host is a libp2p host whose only direct connections are between a relay and its clients.
type Host struct {
	config     Config
	libp2p     host.Host
	swarm      *swarm.Swarm
	attached   *attachments
	punching   *holepunch.Service
	closers    []io.Closer
	admissions sync.Map // network.Conn to *admission, for circuits that are new
}

// New starts a Host.
func New(config Config) (*Host, error) {
	h := &Host{config: config}
	if err := h.start(); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) start() error {
	key, err := crypto.UnmarshalEd25519PrivateKey(h.config.Key)
	if err != nil {
		return err
	}
	self := wire.ID(h.config.Key.Public().(ed25519.PublicKey)).Peer()
	peers, err := pstoremem.NewPeerstore()
	if err != nil {
		return err
	}
	h.closers = append(h.closers, peers)
	bus := eventbus.NewBus()
	if h.swarm, err = swarm.NewSwarm(self, peers, bus, swarm.WithDialRanker(swarm.NoDelayDialRanker)); err != nil {
		return err
	}
	h.attached = newAttachments(self)
	if err := errors.Join(peers.AddPrivKey(self, key), h.swarm.AddTransport(h.attached), h.swarm.Listen(anyQUIC)); err != nil {
		return err
	}
	h.libp2p = eagerHost{blankhost.NewBlankHost(h.swarm, blankhost.WithEventBus(bus))}
	h.swarm.SetStreamHandler(h.negotiate)
	h.swarm.Notify(&network.NotifyBundle{ConnectedF: h.connected, DisconnectedF: h.disconnected})
	h.libp2p.SetStreamHandler(linkProtocol, h.accept)
	return errors.Join(h.startClient(key), h.startPunching(), h.startRelay())
}

// startClient secures circuits from end to end with Noise, which unlike libp2p's TLS needs no clock.
func (h *Host) startClient(key crypto.PrivKey) error {
	muxer := *yamux.DefaultTransport
	muxer.MaxIncomingStreams = 4
	muxer.MaxStreamWindowSize = 512 << 10
	muxers := []upgrader.StreamMuxer{{ID: yamux.ID, Muxer: &muxer}}
	security, err := noise.New(noise.ID, key, muxers)
	if err != nil {
		return err
	}
	upgrade, err := upgrader.New([]sec.SecureTransport{security}, muxers, nil, &gate{enter: h.config.Enter}, nil,
		upgrader.WithAcceptTimeout(setupTimeout))
	if err != nil {
		return err
	}
	return client.AddTransport(h.libp2p, upgrade)
}

// Close ends every circuit and attached connection.
func (h *Host) Close() (err error) {
	if h.swarm != nil {
		err = h.swarm.Close() // first, since the services wait for their streams
	}
	for _, c := range slices.Backward(h.closers) {
		err = errors.Join(err, c.Close())
	}
	return err
}

func (h *Host) negotiate(s network.Stream) {
	_ = s.SetDeadline(time.Now().Add(setupTimeout))
	name, handle, err := h.libp2p.Mux().Negotiate(s)
	if err != nil {
		_ = s.Reset()
		return
	}
	_ = s.SetDeadline(time.Time{})
	_ = handle(name, s)
}

// disconnected forgets a peer, so that memory follows the peers present.
func (h *Host) disconnected(n network.Network, c network.Conn) {
	if p := c.RemotePeer(); len(n.ConnsToPeer(p)) == 0 {
		n.Peerstore().RemovePeer(p)
	}
}

// eagerHost opens a stream without waiting a round trip for the peer to agree to its protocol, and
// only on a connection that exists.
type eagerHost struct{ host.Host }

func (h eagerHost) NewStream(ctx context.Context, p peer.ID, protocols ...protocol.ID) (network.Stream, error) {
	s, err := h.Network().NewStream(network.WithNoDial(ctx, "the transport dials"), p)
	if err != nil {
		return nil, err
	}
	return eager(s, protocols[0]), nil
}

type eagerStream struct {
	network.Stream
	negotiating multistream.LazyConn
}

func eager(s network.Stream, name protocol.ID) network.Stream {
	_ = s.SetProtocol(name) // only a resource manager can refuse
	return eagerStream{s, multistream.NewMSSelect(s, name)}
}

func (s eagerStream) Read(b []byte) (int, error)  { return s.negotiating.Read(b) }
func (s eagerStream) Write(b []byte) (int, error) { return s.negotiating.Write(b) }
