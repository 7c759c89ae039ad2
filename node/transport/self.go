package transport

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
)

// ownAddress works out how others reach this node: what the operator announces, or else one endpoint
// in each realm, first guessed from the socket and then corrected by what peers observe.
type ownAddress struct {
	local     netip.AddrPort
	announced address

	mu        sync.Mutex
	guessed   []netip.AddrPort
	endpoints map[realm]netip.AddrPort
	unproven  map[realm]sighting
	relay     route // zero until a reservation is made
	changed   bool  // since takeChange
}

// sighting is one peer's word on where this node is.
type sighting struct {
	at netip.AddrPort
	by netip.Prefix
}

func newOwnAddress(local netip.AddrPort, announced address) *ownAddress {
	o := &ownAddress{local: local, announced: announced}
	o.refresh()
	return o
}

// refresh starts again from the host's interfaces if they have changed.
func (o *ownAddress) refresh() {
	guessed := socketEndpoints(o.local)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.endpoints != nil && slices.Equal(guessed, o.guessed) {
		return
	}
	o.changed = o.endpoints != nil
	o.guessed, o.endpoints, o.unproven = guessed, map[realm]netip.AddrPort{}, map[realm]sighting{}
	for _, e := range slices.Backward(guessed) {
		o.endpoints[realmOf(e)] = e
	}
}

// takeChange says whether the address has changed since the last call.
func (o *ownAddress) takeChange() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	changed := o.changed
	o.changed = false
	return changed
}

// socketEndpoints lists where a socket bound to local receives.
func socketEndpoints(local netip.AddrPort) []netip.AddrPort {
	if !local.Addr().IsUnspecified() {
		return []netip.AddrPort{local}
	}
	endpoints := []netip.AddrPort{netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), local.Port())}
	addrs, _ := net.InterfaceAddrs() // without them, peers' observations still serve
	for _, addr := range addrs {
		prefix, _ := netip.ParsePrefix(addr.String())
		if e := netip.AddrPortFrom(prefix.Addr(), local.Port()); scopeOf(e) > scopeHost {
			endpoints = append(endpoints, e)
		}
	}
	return endpoints
}

// observe takes the word of the peer at from that this node is at seen. A stranger is believed only
// if seen is on one of the host's interfaces or a peer elsewhere said the same.
func (o *ownAddress) observe(seen, from netip.AddrPort, trusted bool) {
	where := realmOf(seen)
	if where != realmOf(from) || where.scope <= scopeHost {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	last := o.unproven[where]
	if trusted || slices.Contains(o.guessed, seen) || last.at == seen && last.by != siteOf(from) {
		o.changed = o.changed || o.endpoints[where] != seen
		o.endpoints[where] = seen
	} else {
		o.unproven[where] = sighting{seen, siteOf(from)}
	}
}

// isLocal says whether a peer that sees this node at e sees it untranslated.
func (o *ownAddress) isLocal(e netip.AddrPort) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Contains(o.guessed, e) || e.Addr().IsLoopback() && e.Port() == o.local.Port()
}

func (o *ownAddress) setRelay(r route) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.changed = o.changed || o.relay != r
	o.relay = r
}

func (o *ownAddress) ownRelay() route {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.relay
}

// direct returns the endpoints, widest first.
func (o *ownAddress) direct() (a address) {
	if len(o.announced) > 0 {
		return slices.Clone(o.announced)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, e := range slices.SortedFunc(maps.Values(o.endpoints), func(a, b netip.AddrPort) int {
		return cmp.Or(cmp.Compare(scopeOf(b), scopeOf(a)), a.Compare(b))
	}) {
		a = a.with(route{endpoint: e})
	}
	return a
}

func (o *ownAddress) widest() netip.AddrPort { return o.direct()[0].endpoint }

func (o *ownAddress) address() address { return o.direct().with(o.ownRelay()) }

// claims returns what to tell the peer on p: not what it can see for itself, nor what is too near
// for it to use.
func (o *ownAddress) claims(p path) []byte {
	a := slices.DeleteFunc(o.address(), func(r route) bool {
		return len(o.announced) == 0 && !r.relayed() && realmOf(r.endpoint) == realmOf(p.remote())
	})
	return a.usable(p.distance()).append(nil)
}
