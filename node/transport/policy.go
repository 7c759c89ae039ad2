package transport

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/quon/quon/node/wire"
)

const rememberedPeers = 256

// policy decides which hearsay is dialled, and how often.
type policy struct {
	mu sync.Mutex
	// farthest is the distance of the farthest player ever linked. Hearsay of unknown origin may be its.
	farthest scope
	// near holds where peers nearer than that were linked. It stays nil in a mesh of one scope.
	near      *simplelru.LRU[wire.ID, netip.AddrPort]
	linked    tally[netip.Prefix]
	strangers budgets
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
	for {
		if refund, ok = p.chargeDial(to); ok || !pause(ctx.Done(), strangerDialPoll) {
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
	bucket := p.strangers.of(siteOf(to), strangerDialsPerSecond, strangerDialBurst)
	return func() { bucket.AllowN(time.Now(), -1) }, bucket.Allow()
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
