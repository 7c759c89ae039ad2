// Package transport links players over QUIC, on one UDP socket, with libp2p identities.
//
// A link is one QUIC connection. Unreliable messages go as datagrams and reliable ones on its only
// stream, which opens with a hello that admits the peer to the mesh.
package transport

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"

	libp2ptls "github.com/libp2p/go-libp2p/p2p/security/tls"
	"github.com/quic-go/quic-go"
	"go.uber.org/zap"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

// Config sets up a Transport. The zero Config listens on a free port of every interface.
type Config struct {
	// Key is the identity. Nil makes a new one.
	Key ed25519.PrivateKey
	// Listen is the UDP host:port to bind.
	Listen string
	// Announce gives the addresses at which others reach this node, where it cannot learn them.
	Announce []string
	// Mesh names the mesh, and MeshKey is its optional secret. Both ends of a link must agree.
	Mesh, MeshKey string
	// Relay offers to carry the links of peers that cannot reach each other.
	Relay bool
	// Observer tells peers that this is no player.
	Observer bool
	// WrapConn puts emulation under QUIC. Bytes are counted above it.
	WrapConn func(net.PacketConn) net.PacketConn
	Log      *zap.Logger
}

// Handler receives what happens on a Transport. Its methods are called from many goroutines, and
// never from inside a method of Link. Only Dial, Close and Kill wait for them.
type Handler interface {
	// Admit says whether there is room for an inbound handshake. Anybody can cause the call, so it must
	// charge nothing: only LinkUp says that the peer belongs to the mesh.
	Admit() bool
	// LinkUp comes once, before any Message of l. There may be two links to one peer.
	LinkUp(l *Link)
	// Message hands over msg, which is valid only during the call.
	Message(l *Link, msg []byte, reliable bool)
	// LinkDown comes once and last. err is nil if either end closed the link in good order.
	LinkDown(l *Link, err error)
}

// Transport is one player's socket and links.
type Transport struct {
	id       wire.ID
	config   Config
	handler  Handler
	identity *libp2ptls.Identity
	proofKey []byte // Config.MeshKey, stretched
	socket   *socket
	quic     *quic.Transport
	self     *ownAddress
	gate     gate
	policy   policy
	pins     pins
	relays   relays
	clients  *relayClients // nil unless this node is a relay
	drops    dropCounters
	lookup   lookupFunc

	ctx     context.Context // ends when the transport starts to close
	cancel  context.CancelFunc
	workers sync.WaitGroup // every goroutine that may call the handler

	mu    sync.Mutex
	links map[*Link]struct{}
}

// Listen binds the socket and starts to accept links.
func Listen(config Config, handler Handler) (*Transport, error) {
	if len(config.Mesh) > MaxMeshName {
		return nil, fmt.Errorf("the mesh name has %d bytes; the limit is %d", len(config.Mesh), MaxMeshName)
	}
	config.Log = cmp.Or(config.Log, zap.NewNop())
	if config.Key == nil {
		config.Key = newKey()
	}
	identity, err := newIdentity(config.Key)
	if err != nil {
		return nil, err
	}
	proofKey, err := stretched.get(meshSecret{config.Mesh, config.MeshKey})
	if err != nil {
		return nil, err
	}
	t := &Transport{
		id:       wire.ID(config.Key.Public().(ed25519.PublicKey)),
		config:   config,
		handler:  handler,
		identity: identity,
		proofKey: proofKey,
		lookup:   net.DefaultResolver.LookupNetIP,
		links:    map[*Link]struct{}{},
		relays:   relays{sessions: map[wire.ID]*relaySession{}, changed: make(chan struct{})},
		pins:     pins{ids: map[netip.AddrPort]wire.ID{}},
	}
	streams := int64(1)
	if config.Relay {
		t.clients, streams = newRelayClients(), circuit.MaxStreams
	}
	announced, err := t.resolveAnnounced()
	if err != nil {
		return nil, err
	}
	if t.socket, err = openSocket(config, &t.drops, t.countProbe); err != nil {
		return nil, err
	}
	t.self = newOwnAddress(t.socket.local, announced)
	// A node that restarts with its key can then reset an old link at its first packet over 42 B.
	resetKey := quic.StatelessResetKey(sha256.Sum256(append([]byte("quon stateless reset"), config.Key.Seed()...)))
	t.quic = &quic.Transport{
		Conn:                             t.socket,
		StatelessResetKey:                &resetKey,
		DisableVersionNegotiationPackets: true,
		VerifySourceAddress:              t.gate.wantsProofOfAddress,
		ConnContext:                      t.enterConnection,
	}
	listener, err := t.quic.Listen(t.serverTLS(), quicConfig(streams))
	if err != nil {
		_ = t.socket.Close()
		return nil, err
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.workers.Go(func() { t.acceptAll(listener) })
	t.workers.Go(t.watchAddress)
	return t, nil
}

// ID returns this node's identity.
func (t *Transport) ID() wire.ID { return t.id }

// LocalAddr returns the address that the socket is bound to.
func (t *Transport) LocalAddr() netip.AddrPort { return t.socket.local }

// Addr returns how others reach this node, as best it knows.
func (t *Transport) Addr() wire.Addr { return t.self.address().append(nil) }

// JoinLine returns the host:port that others give to --join.
func (t *Transport) JoinLine() string {
	if len(t.config.Announce) > 0 {
		return t.config.Announce[0]
	}
	return t.self.widest().String()
}

// Close closes every link in good order and frees the socket. When it returns, no call to the
// Handler is running or still to come.
func (t *Transport) Close() error {
	links := t.stop()
	for _, l := range links {
		l.Close()
	}
	for _, l := range links {
		<-l.finished
	}
	return t.release()
}

// Kill is Close without one more packet, like a crash.
func (t *Transport) Kill() {
	t.socket.muted.Store(true)
	t.stop()
	_ = t.release()
}

// stop bars new links and returns those that exist.
func (t *Transport) stop() []*Link {
	t.mu.Lock()
	t.cancel()
	t.mu.Unlock()
	return t.allLinks()
}

func (t *Transport) release() error {
	err := errors.Join(t.relays.close(), t.socket.Close())
	_ = t.quic.Close() // it fails only for a socket that it opened itself
	t.workers.Wait()
	return err
}

// spawn runs work unless the transport is closing. Close waits for it.
func (t *Transport) spawn(work func()) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		return false
	}
	t.workers.Go(work)
	return true
}

func (t *Transport) allLinks() []*Link {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.links))
}
