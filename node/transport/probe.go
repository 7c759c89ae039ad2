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
	o, err := firstOf(ctx, t.directAttempts(target.ID, address(nil).appendUsable(target.Addr, scopeNone), true))
	if err != nil {
		return Probe{}, err
	}
	defer o.path.abort(codeDone)
	if err := t.greet(o, 0); err != nil {
		return Probe{}, err
	}
	h, err := t.awaitHello(ctx, o.peer, o.path)
	return Probe{
		Peer: o.peer, At: o.path.remote(), RTT: o.path.stats().MinRTT,
		Observed: h.observed, Translated: !t.self.isLocal(h.observed), Relay: h.has(flagRelay),
	}, err
}
