package transport

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/quic-go/quic-go"
	"golang.org/x/time/rate"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

const tokenSize = 16

// relayedPath is a circuit through a relay. It opens with a token that the dialler chose, by which
// the two ends later know a direct connection that is to replace it.
type relayedPath struct {
	*circuit.Stream
	frames  frameReader
	via     *relaySession
	far     scope
	token   []byte
	ended   chan struct{}
	endOnce sync.Once

	punches *rate.Limiter
	lane    *lane     // this path's, once the link has moved on
	next    chan path // where the link has moved
}

func newRelayedPath(stream *circuit.Stream, via *relaySession, far scope) *relayedPath {
	return &relayedPath{
		Stream: stream, frames: newFrameReader(stream), via: via, far: far,
		ended: make(chan struct{}), next: make(chan path, 1), punches: rate.NewLimiter(punchesPerSecond, punchBurst),
	}
}

func (p *relayedPath) gone() <-chan struct{}  { return p.ended }
func (p *relayedPath) direct() *quic.Conn     { return nil }
func (p *relayedPath) remote() netip.AddrPort { return netip.AddrPort{} }
func (p *relayedPath) distance() scope        { return p.far }
func (p *relayedPath) session() []byte        { return p.token }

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

// relayedAttempts returns a way through each of a peer's relays. A peer that has none, and only
// private addresses, may be within reach of this node's own relay, as a container is of its seed.
func (t *Transport) relayedAttempts(want wire.ID, routes address, payer netip.Prefix) (attempts []attempt) {
	through := func(relay route, summon address) {
		if relay.relayed() && relay.relay != t.id && relay.relay != want && want != (wire.ID{}) {
			attempts = append(attempts, func(ctx context.Context) (opened, error) {
				p, err := t.dialThrough(ctx, relay, payer, want, summon)
				if err != nil {
					return opened{}, fmt.Errorf("through the relay %s: %w", relay.relay, err)
				}
				return opened{want, p}, nil
			})
		}
	}
	for _, r := range routes {
		through(r, nil)
	}
	if len(routes) > 0 && !slices.ContainsFunc(routes, func(r route) bool { return r.relayed() || scopeOf(r.endpoint) != scopePrivate }) {
		through(t.self.ownRelay(), routes)
	}
	return attempts
}

func (t *Transport) dialRelayed(ctx context.Context, via *relaySession, want wire.ID, summon address) (path, error) {
	far, err := via.locate(ctx, want, summon)
	if err != nil {
		return nil, err
	}
	stream, err := via.host.Dial(ctx, via.relay, want)
	if err != nil {
		return nil, errors.New("no circuit to the peer") // libp2p's error runs to several lines
	}
	p := newRelayedPath(stream, via, far)
	p.token = make([]byte, tokenSize)
	_, _ = rand.Read(p.token)
	return p, writeFrame(p, frameMove, p.token)
}

// acceptRelayed answers a peer that has come through one of this node's relays.
func (t *Transport) acceptRelayed(stream *circuit.Stream) {
	inside, leave := context.WithCancel(context.Background())
	defer leave()
	via := t.relays.openSession(stream.Relay)
	var entry *ticket
	if via != nil {
		entry = t.enter(inside, via.path.remote())
	}
	if entry == nil {
		stream.Abort(uint32(codeFailed))
		return
	}
	ctx, cancel := context.WithTimeout(t.ctx, helloTimeout)
	defer cancel()
	far, err := via.locate(ctx, stream.Peer, nil)
	if err != nil {
		stream.Abort(uint32(codeFailed))
		return
	}
	p := newRelayedPath(stream, via, far)
	if token, err := awaitFrame(ctx, p, frameMove); err == nil {
		p.token = slices.Clone(token)
		t.answer(ctx, entry, stream.Peer, p)
	}
	select {
	case <-p.gone():
	case <-t.ctx.Done():
	}
}
