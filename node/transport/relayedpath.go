package transport

import (
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/time/rate"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/transport/internal/circuit"
)

const (
	tokenSize = 16
	// retireTimeout bounds the wait for the peer to end its side of a path that the link has left.
	retireTimeout = 30 * time.Second
)

// relayedPath is a circuit through a relay. It opens with a token that the dialler chose, by which
// the two ends later know a direct connection that is to replace it.
type relayedPath struct {
	*circuit.Stream
	frames  frameReader
	via     *relaySession // it is open
	far     address.Scope // how far away the peer may be, on the relay's word
	token   []byte        // set before the first greeting
	punches *rate.Limiter // on the tries that the peer asks for
	moved   chan move     // has room for the only one that it ever gets
	ended   chan struct{} // closed by the first abort
	endOnce sync.Once
}

// move tells the reader of a relayed path that this end has stopped writing on it.
type move struct {
	to        path
	oldWriter *streamWriter
}

func newRelayedPath(stream *circuit.Stream, via *relaySession, far address.Scope) *relayedPath {
	return &relayedPath{
		Stream: stream, frames: newFrameReader(stream), via: via, far: far,
		ended: make(chan struct{}), moved: make(chan move, 1), punches: rate.NewLimiter(punchesPerSecond, punchBurst),
	}
}

func (p *relayedPath) gone() <-chan struct{}   { return p.ended }
func (p *relayedPath) direct() *quic.Conn      { return nil }
func (p *relayedPath) remote() netip.AddrPort  { return netip.AddrPort{} }
func (p *relayedPath) distance() address.Scope { return p.far }
func (p *relayedPath) session() []byte         { return p.token }

func (p *relayedPath) abort(code closeCode) {
	p.endOnce.Do(func() {
		p.Abort(uint32(code))
		close(p.ended)
	})
}

// stats takes the relay to be half way. The stream hides loss and acknowledgements.
func (p *relayedPath) stats() quic.ConnectionStats {
	leg := p.via.path.stats()
	return quic.ConnectionStats{MinRTT: 2 * leg.MinRTT}
}

func (p *relayedPath) nextFrame() (frameKind, []byte, error) {
	kind, body, err := p.frames.next()
	if aborted, ok := errors.AsType[circuit.AbortedError](err); ok {
		err = errorFor(closeCode(aborted.Code))
	}
	return kind, body, err
}

// follow returns the path on which the peer goes on, once its frameMove has ended this one.
func (p *relayedPath) follow() (path, error) {
	select {
	case m := <-p.moved:
		go p.retire(m.oldWriter)
		return m.to, nil
	case <-p.ended:
	case <-time.After(greetingTimeout):
	}
	return nil, errors.New("the link was lost while it moved to a direct path")
}

// retire ends a path that has been read to its end, once the peer says the same by ending its side.
func (p *relayedPath) retire(writer *streamWriter) {
	defer time.AfterFunc(retireTimeout, func() { p.abort(codeFailed) }).Stop()
	writer.end()
	_, _, _ = p.nextFrame()
	p.abort(codeDone)
}
