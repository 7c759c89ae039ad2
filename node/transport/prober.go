package transport

import (
	"context"
	"net/netip"
	"time"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

// Probe is what one exchange of greetings shows of a peer and of the way there.
type Probe struct {
	Peer wire.ID
	At   netip.AddrPort
	RTT  time.Duration
	// Observed is where the peer sees this node. Translated says that a NAT is in between.
	Observed   netip.AddrPort
	Translated bool
	Relay      bool
}

// prober exchanges greetings with a peer, and makes no link.
type prober struct {
	direct  *directDialer
	greeter *greeter
	self    *address.Own
}

func (p *prober) probe(ctx context.Context, want wire.ID, routes address.List, trusted bool) (Probe, error) {
	o, err := firstOf(ctx, p.direct.attempts(want, routes, trusted))
	if err != nil {
		return Probe{}, err
	}
	defer o.path.abort(codeDone)
	if err := p.greeter.greet(o, flagProbe); err != nil {
		return Probe{}, err
	}
	g, err := p.greeter.await(ctx, o.peer, o.path)
	return Probe{
		Peer: o.peer, At: o.path.remote(), RTT: o.path.stats().MinRTT,
		Observed: g.observed, Translated: !p.self.IsLocal(g.observed), Relay: g.has(flagRelay),
	}, err
}

// answer greets a peer that probes this node, and waits for it to leave.
func (p *prober) answer(o opened) {
	defer o.path.abort(codeDone)
	if p.greeter.greet(o, 0) == nil {
		pause(o.path.gone(), greetingTimeout)
	}
}
