package transport

import (
	"context"
	"net/netip"
	"time"

	"github.com/quon/quon/node/wire"
)

// Probe is what one exchange of hellos shows of a peer and of the way there.
type Probe struct {
	Peer wire.ID
	At   netip.AddrPort
	RTT  time.Duration
	// Observed is where the peer sees this node. Translated says that a NAT is in between.
	Observed   netip.AddrPort
	Translated bool
	Relay      bool
}

// Probe shakes hands with a target that the operator gave, and leaves again without making a link.
func (t *Transport) Probe(ctx context.Context, target Target) (Probe, error) {
	return t.probe(ctx, t.directAttempts(target.ID, address(nil).appendUsable(target.Addr, scopeNone), true))
}

func (t *Transport) probe(ctx context.Context, attempts []attempt) (Probe, error) {
	o, err := firstOf(ctx, attempts)
	if err != nil {
		return Probe{}, err
	}
	defer o.path.abort(codeDone)
	if err := t.greet(o, flagProbe); err != nil {
		return Probe{}, err
	}
	h, err := t.awaitHello(ctx, o.peer, o.path)
	return Probe{
		Peer: o.peer, At: o.path.remote(), RTT: o.path.stats().MinRTT,
		Observed: h.observed, Translated: !t.self.isLocal(h.observed), Relay: h.has(flagRelay),
	}, err
}

// answerProbe says hello, and waits for the peer to leave.
func (t *Transport) answerProbe(peer wire.ID, p path) {
	defer p.abort(codeDone)
	if t.greet(opened{peer, p}, 0) == nil {
		pause(p.gone(), helloTimeout)
	}
}
