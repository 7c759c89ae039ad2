package transport

import (
	"io"
	"net/netip"

	"github.com/quic-go/quic-go"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

// path carries a link: one stream, authenticated and encrypted from end to end.
type path interface {
	io.Writer
	// CloseWrite ends the stream in good order.
	CloseWrite() error
	// nextFrame fails with io.EOF if the peer ended the path in good order.
	nextFrame() (frameKind, []byte, error)
	// abort ends the path at once. It may block briefly.
	abort(closeCode)
	// gone is closed once the path has ended.
	gone() <-chan struct{}
	// direct returns the connection to the peer, or nil if the path is relayed.
	direct() *quic.Conn
	// remote returns where the peer is seen, which is nowhere if the path is relayed.
	remote() netip.AddrPort
	// distance returns how far away the peer may be.
	distance() address.Scope
	// session returns a secret that only the two ends of this path share.
	session() []byte
	stats() quic.ConnectionStats
}

// opened is a path whose far end has proved its identity, but not yet its mesh.
type opened struct {
	peer wire.ID
	path path
}

// directPath is a QUIC connection of the link's own.
type directPath struct {
	conn   *quic.Conn
	stream *quic.Stream
	frames frameReader
}

func newDirectPath(conn *quic.Conn, stream *quic.Stream) *directPath {
	return &directPath{conn, stream, newFrameReader(stream)}
}

func (p *directPath) Write(b []byte) (int, error) { return p.stream.Write(b) }
func (p *directPath) CloseWrite() error           { return p.stream.Close() }
func (p *directPath) abort(code closeCode)        { closeConn(p.conn, code) }
func (p *directPath) gone() <-chan struct{}       { return p.conn.Context().Done() }
func (p *directPath) direct() *quic.Conn          { return p.conn }
func (p *directPath) remote() netip.AddrPort      { return address.EndpointOf(p.conn.RemoteAddr()) }
func (p *directPath) distance() address.Scope     { return address.DistanceOf(p.remote()) }
func (p *directPath) stats() quic.ConnectionStats { return p.conn.ConnectionStats() }

func (p *directPath) nextFrame() (frameKind, []byte, error) {
	kind, body, err := p.frames.next()
	return kind, body, closeReason(err)
}

func (p *directPath) session() []byte {
	state := p.conn.ConnectionState().TLS
	secret, _ := state.ExportKeyingMaterial("EXPORTER-quon-mesh-key", nil, 32) // TLS 1.3 always can
	return secret
}

func closeConn(conn *quic.Conn, code closeCode) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(code), "")
}
