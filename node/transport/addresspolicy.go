package transport

import (
	"cmp"
	"net/netip"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

const rememberedPeers = 256

// addressPolicy decides which hearsay is believed, by how far away its source is.
type addressPolicy struct {
	links *linkTable

	mu sync.Mutex
	// farthest is the distance of the farthest player ever linked. Hearsay of unknown origin may be its.
	farthest address.Scope
	// near holds where peers nearer than that were linked. It stays nil in a mesh of one scope.
	near *simplelru.LRU[wire.ID, netip.AddrPort]
}

// linkUp notes l, and returns what to call when it is down.
func (p *addressPolicy) linkUp(l *Link) (down func()) {
	remote := l.Remote()
	distance := l.path().distance()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !l.observer {
		p.farthest = max(p.farthest, distance)
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if remote.IsValid() && distance < p.farthest {
			if p.near == nil {
				p.near, _ = simplelru.NewLRU[wire.ID, netip.AddrPort](rememberedPeers, nil) // it refuses only a size below 1
			}
			p.near.Add(l.peer, remote)
		}
	}
}

// believable returns the routes to a target that its source was in a position to know.
func (p *addressPolicy) believable(target Target) address.List {
	routes, distance := p.recall(target)
	if source := p.links.to(target.From); source != nil {
		distance = source.path().distance()
	}
	routes = routes.AppendUsable(target.Addr, distance)
	// Nearest first: a private address saves a trip through the router.
	slices.SortStableFunc(routes, func(a, b address.Route) int {
		return cmp.Compare(address.ScopeOf(a.Endpoint), address.ScopeOf(b.Endpoint))
	})
	return routes
}

// recall returns what former links tell: where the target was, and how far away its source may be.
func (p *addressPolicy) recall(target Target) (routes address.List, distance address.Scope) {
	p.mu.Lock()
	defer p.mu.Unlock()
	distance = max(p.farthest, address.ScopeHost)
	if p.near == nil {
		return nil, distance
	}
	if remote, ok := p.near.Get(target.From); ok {
		distance = address.DistanceOf(remote)
	}
	if remote, ok := p.near.Get(target.ID); ok {
		routes = address.Direct(remote)
	}
	return routes, distance
}

// payerFor returns who pays for a peer's word. All peers that are not linked share the zero address.
func (p *addressPolicy) payerFor(source wire.ID) netip.Prefix {
	if l := p.links.to(source); l != nil {
		return payerOf(l.path())
	}
	return netip.Prefix{}
}
