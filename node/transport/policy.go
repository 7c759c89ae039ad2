package transport

import (
	"context"
	"net/netip"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/quon/quon/node/wire"
)

const rememberedPeers = 256

// Unanswered dials that the transport makes on the word of one address, to punch holes or to summon a
// relay's clients. The overlay has a like budget for the dials that it asks for.
const (
	hearsayDialsPerSecond = 2
	hearsayDialBurst      = 96
)

// policy decides which hearsay is dialled, and how often.
type policy struct {
	mu sync.Mutex
	// farthest is the distance of the farthest player ever linked. Hearsay of unknown origin may be its.
	farthest scope
	// near holds where peers nearer than that were linked. It stays nil in a mesh of one scope.
	near      *simplelru.LRU[wire.ID, netip.AddrPort]
	linked    tally[netip.Prefix]
	strangers budgets // by the address dialled
	payers    budgets // by the address that asked for the dial
}

// linkUp notes l, and returns what to call when it is down.
func (p *policy) linkUp(l *Link) (down func()) {
	remote, distance := l.Remote(), l.path().distance()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !l.observer {
		p.farthest = max(p.farthest, distance)
	}
	p.linked.add(siteOf(remote), 1)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.linked.add(siteOf(remote), -1)
		if remote.IsValid() && distance < p.farthest {
			if p.near == nil {
				p.near, _ = simplelru.NewLRU[wire.ID, netip.AddrPort](rememberedPeers, nil)
			}
			p.near.Add(l.peer, remote)
		}
	}
}

// believable returns the routes to a target that its source was in a position to know.
func (t *Transport) believable(target Target) address {
	p := &t.policy
	p.mu.Lock()
	distance := max(p.farthest, scopeHost)
	var routes address
	if p.near != nil {
		if remote, ok := p.near.Get(target.From); ok {
			distance = distanceOf(remote)
		}
		if remote, ok := p.near.Get(target.ID); ok {
			routes = routes.with(route{endpoint: remote})
		}
	}
	p.mu.Unlock()
	if source := t.linkTo(target.From, func(*Link) bool { return true }); source != nil {
		distance = source.path().distance()
	}
	routes = routes.appendUsable(target.Addr, distance)
	// Nearest first: a private address saves a trip through the router.
	slices.SortStableFunc(routes, func(a, b route) int { return int(scopeOf(a.endpoint) - scopeOf(b.endpoint)) })
	return routes
}

// awaitDial takes one dial from the budget of an address that may be a bystander's. A dial that a
// peer answers is refunded, so those to a host of many players wait only for the first answer.
func (p *policy) awaitDial(ctx context.Context, to netip.AddrPort) (refund func(), ok bool) {
	return awaitCharge(ctx, func() (func(), bool) { return p.chargeDial(to) })
}

func awaitCharge(ctx context.Context, charge func() (refund func(), ok bool)) (refund func(), ok bool) {
	for {
		if refund, ok = charge(); ok || !pause(ctx.Done(), strangerDialPoll) {
			return refund, ok
		}
	}
}

func (p *policy) chargeDial(to netip.AddrPort) (refund func(), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if to.Addr().IsLoopback() || p.linked[siteOf(to)] > 0 {
		return func() {}, true
	}
	return take(p.strangers.of(siteOf(to), strangerDialsPerSecond, strangerDialBurst))
}

func (p *policy) chargePayer(payer netip.Prefix) (refund func(), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return take(p.payers.of(payer, hearsayDialsPerSecond, hearsayDialBurst))
}

// payerOf returns the address that pays for what the peer on p asks for. Identities cost nothing, and of
// a relayed peer only the relay's address is known.
func payerOf(p path) netip.Prefix {
	if relayed, ok := p.(*relayedPath); ok {
		p = relayed.via.path
	}
	return siteOf(p.remote())
}

// payerFor returns who pays for a peer's word. All peers that are not linked share the zero address.
func (t *Transport) payerFor(source wire.ID) netip.Prefix {
	if l := t.linkTo(source, func(*Link) bool { return true }); l != nil {
		return payerOf(l.path())
	}
	return netip.Prefix{}
}

// chargedTo makes each attempt take one dial from payer's budget, and give it back if a peer answers.
func (t *Transport) chargedTo(payer netip.Prefix, attempts []attempt) (charged []attempt) {
	for _, try := range attempts {
		charged = append(charged, func(ctx context.Context) (opened, error) {
			refund, ok := awaitCharge(ctx, func() (func(), bool) { return t.policy.chargePayer(payer) })
			if !ok {
				t.drops.add(DropDialPolicy)
				return opened{}, errPayerCap
			}
			o, err := try(ctx)
			if err == nil {
				refund()
			}
			return o, err
		})
	}
	return charged
}

// linkTo returns a link to peer that passes the test, or nil.
func (t *Transport) linkTo(peer wire.ID, test func(*Link) bool) *Link {
	t.mu.Lock()
	defer t.mu.Unlock()
	for l := range t.links {
		if l.peer == peer && test(l) {
			return l
		}
	}
	return nil
}
