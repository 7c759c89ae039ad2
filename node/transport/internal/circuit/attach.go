package circuit

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/transport"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	ma "github.com/multiformats/go-multiaddr"
	"github.com/quic-go/quic-go"
	"golang.org/x/time/rate"

	"github.com/quon/quon/node/wire"
)

const stallTimeout = 10 * time.Second

var anyQUIC = ma.StringCast("/ip4/0.0.0.0/udp/0/quic-v1")

// Attach gives the Host the further streams of conn, which joins a relay and a client of it.
func (h *Host) Attach(remote wire.ID, conn *quic.Conn) error {
	addr, err := quicreuse.ToQuicMultiaddr(conn.RemoteAddr(), quic.Version1)
	if err != nil {
		return err
	}
	inUse := make(chan struct{})
	c := &attachedConn{
		conn: conn, via: h.attached, remote: remote.Peer(), addr: addr,
		started: sync.OnceFunc(func() { close(inUse) }),
		limit:   rate.NewLimiter(rate.Inf, 0),
	}
	if h.config.Answer != nil {
		c.limit = rate.NewLimiter(clientBytesPerSecond, clientBytesPerSecond)
	}
	select {
	case h.attached.queue <- c:
	case <-h.attached.closed:
		return net.ErrClosed
	}
	select {
	case <-inUse:
		return nil
	case <-conn.Context().Done():
		return net.ErrClosed
	}
}

// attachments is a libp2p transport, and its listener, that yields what Attach is given.
type attachments struct {
	self   peer.ID
	queue  chan transport.CapableConn
	closed chan struct{}
	close  func()
}

func newAttachments(self peer.ID) *attachments {
	closed := make(chan struct{})
	return &attachments{self, make(chan transport.CapableConn), closed, sync.OnceFunc(func() { close(closed) })}
}

func (a *attachments) Dial(context.Context, ma.Multiaddr, peer.ID) (transport.CapableConn, error) {
	return nil, errors.ErrUnsupported
}

func (a *attachments) Accept() (transport.CapableConn, error) {
	select {
	case c := <-a.queue:
		return c, nil
	case <-a.closed:
		return nil, transport.ErrListenerClosed
	}
}

func (a *attachments) CanDial(ma.Multiaddr) bool                       { return false }
func (a *attachments) Listen(ma.Multiaddr) (transport.Listener, error) { return a, nil }
func (a *attachments) Protocols() []int                                { return []int{ma.P_QUIC_V1} }
func (a *attachments) Proxy() bool                                     { return false }
func (a *attachments) Addr() net.Addr                                  { return &net.UDPAddr{} }
func (a *attachments) Multiaddr() ma.Multiaddr                         { return anyQUIC }
func (a *attachments) Close() error                                    { a.close(); return nil }

// attachedConn shows a QUIC connection to libp2p.
type attachedConn struct {
	conn    *quic.Conn
	via     *attachments
	remote  peer.ID
	addr    ma.Multiaddr
	started func()
	limit   *rate.Limiter // on what all its streams bring in
}

func (c *attachedConn) OpenStream(context.Context) (network.MuxedStream, error) {
	s, err := c.conn.OpenStream()
	return attachedStream{s, c.limit}, err
}

func (c *attachedConn) AcceptStream() (network.MuxedStream, error) {
	c.started() // the swarm has listed the connection by the time that it reads it
	s, err := c.conn.AcceptStream(context.Background())
	return attachedStream{s, c.limit}, err
}

func (c *attachedConn) RemotePublicKey() crypto.PubKey {
	key, _ := c.remote.ExtractPublicKey() // an Ed25519 peer ID holds its key
	return key
}

func (c *attachedConn) Close() error                               { return c.conn.CloseWithError(0, "") }
func (c *attachedConn) CloseWithError(network.ConnErrorCode) error { return c.Close() }
func (c *attachedConn) IsClosed() bool                             { return c.conn.Context().Err() != nil }
func (c *attachedConn) As(any) bool                                { return false }
func (c *attachedConn) LocalPeer() peer.ID                         { return c.via.self }
func (c *attachedConn) RemotePeer() peer.ID                        { return c.remote }
func (c *attachedConn) LocalMultiaddr() ma.Multiaddr               { return anyQUIC }
func (c *attachedConn) RemoteMultiaddr() ma.Multiaddr              { return c.addr }
func (c *attachedConn) ConnState() network.ConnectionState         { return network.ConnectionState{} }
func (c *attachedConn) Scope() network.ConnScope                   { return &network.NullScope{} }
func (c *attachedConn) Transport() transport.Transport             { return c.via }

type attachedStream struct {
	*quic.Stream
	limit *rate.Limiter
}

func (s attachedStream) Read(b []byte) (int, error) {
	n, err := s.Stream.Read(b)
	time.Sleep(s.limit.ReserveN(time.Now(), n).Delay())
	return n, err
}

// Write gives up on a peer that does not read, whose circuit would use up the window of all the others.
func (s attachedStream) Write(b []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(stallTimeout))
	return s.Stream.Write(b)
}

func (s attachedStream) ResetWithError(code network.StreamErrorCode) error {
	s.CancelRead(quic.StreamErrorCode(code))
	s.CancelWrite(quic.StreamErrorCode(code))
	return nil
}

func (s attachedStream) Reset() error      { return s.ResetWithError(0) }
func (s attachedStream) CloseRead() error  { s.CancelRead(0); return nil }
func (s attachedStream) CloseWrite() error { return s.Stream.Close() }
func (s attachedStream) Close() error      { return errors.Join(s.CloseRead(), s.CloseWrite()) }
