package circuit

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peerstore"
	ma "github.com/multiformats/go-multiaddr"
	"github.com/multiformats/go-multistream"

	"github.com/quon/quon/node/wire"
)

const (
	linkProtocol = "/quon/link/1"
	// firstCode keeps the codes of Abort clear of those that libp2p gives.
	firstCode = 0x100
	// linger lets a last frame through before its circuit is closed.
	linger             = 2 * time.Second
	maxCircuitsPerPeer = 4
)

// Stream joins two peers through a relay, which can neither read nor change it.
type Stream struct {
	Peer, Relay wire.ID
	host        *Host
	stream      network.Stream
}

// AbortedError is what reading a Stream gives after the peer's Abort.
type AbortedError struct{ Code uint32 }

func (AbortedError) Error() string { return "the peer aborted the stream" }

// Dial opens a Stream to a peer that has a reservation at an attached relay.
func (h *Host) Dial(ctx context.Context, via, to wire.ID) (*Stream, error) {
	peers := h.swarm.Peerstore()
	peers.AddAddr(to.Peer(), ma.StringCast("/p2p/"+via.String()+"/p2p-circuit"), peerstore.TempAddrTTL)
	defer peers.ClearAddrs(to.Peer())
	defer h.swarm.Backoff().Clear(to.Peer()) // when to try again is the overlay's business
	open := h.swarm.ConnsToPeer(to.Peer())
	conn, err := h.swarm.DialPeer(ctx, to.Peer())
	if err != nil {
		return nil, err
	}
	s, err := conn.NewStream(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(open, conn) {
		return h.wrap(eager(s, linkProtocol))
	}
	// A circuit that was open already may be dead, so wait for the peer to agree.
	defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
	if err := errors.Join(s.SetProtocol(linkProtocol), multistream.SelectProtoOrFail(linkProtocol, s)); err != nil {
		return nil, errors.Join(err, s.Reset())
	}
	return h.wrap(s)
}

// HangUp closes the circuits to a peer that run through one relay.
func (h *Host) HangUp(via, to wire.ID) {
	for _, c := range h.swarm.ConnsToPeer(to.Peer()) {
		if relay, err := c.RemoteMultiaddr().ValueForProtocol(ma.P_P2P); err == nil && relay == via.String() {
			_ = c.Close()
		}
	}
}

func (h *Host) accept(s network.Stream) {
	if stream, err := h.wrap(s); err == nil {
		handOver(s.Conn())
		h.config.Accept(stream)
	}
}

func (h *Host) wrap(s network.Stream) (*Stream, error) {
	stream := &Stream{host: h, stream: s}
	relay, err := s.Conn().RemoteMultiaddr().ValueForProtocol(ma.P_P2P)
	if err == nil {
		stream.Peer, err = wire.IDFromPeer(s.Conn().RemotePeer())
	}
	if err := errors.Join(err, stream.Relay.UnmarshalText([]byte(relay))); err != nil {
		_ = s.Reset()
		return nil, err
	}
	return stream, nil
}

func (s *Stream) Read(b []byte) (int, error) {
	n, err := s.stream.Read(b)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if reset, ok := errors.AsType[*network.StreamError](err); ok && reset.ErrorCode >= firstCode {
		return n, AbortedError{uint32(reset.ErrorCode - firstCode)}
	}
	return n, errors.New("the circuit through the relay broke") // libp2p's error may quote the peer
}

func (s *Stream) Write(b []byte) (int, error) { return s.stream.Write(b) }

// CloseWrite ends this direction in good order.
func (s *Stream) CloseWrite() error { return s.stream.CloseWrite() }

// Abort ends the Stream and tells the peer a code.
func (s *Stream) Abort(code uint32) {
	_ = s.stream.ResetWithError(network.StreamErrorCode(firstCode + code))
	time.AfterFunc(linger, func() { closeIfUnused(s.stream.Conn()) })
}

// Admit says that the peer belongs to the mesh, so that hole punching may start.
func (s *Stream) Admit() { s.host.admission(s.stream.Conn()).end() }

// admission is the time from a circuit's start until it carries a link, or never will.
type admission struct {
	over chan struct{}
	end  func()
}

func (h *Host) admission(c network.Conn) *admission {
	over := make(chan struct{})
	fresh := &admission{over, sync.OnceFunc(func() { close(over) })}
	if a, known := h.admissions.LoadOrStore(c, fresh); known {
		return a.(*admission)
	}
	time.AfterFunc(setupTimeout, func() {
		closeIfUnused(c)
		h.admissions.Delete(c)
		fresh.end()
	})
	return fresh
}

func (h *Host) connected(n network.Network, c network.Conn) {
	if _, err := c.RemoteMultiaddr().ValueForProtocol(ma.P_CIRCUIT); err != nil {
		return
	}
	h.admission(c)
	if len(n.ConnsToPeer(c.RemotePeer())) > maxCircuitsPerPeer {
		_ = c.Close()
	}
}

func closeIfUnused(c network.Conn) {
	if !slices.ContainsFunc(c.GetStreams(), func(s network.Stream) bool { return s.Protocol() == linkProtocol }) {
		_ = c.Close()
	}
}
