package transport

import (
	"net/netip"
	"slices"
)

// scope is how far an address means the same thing. It also serves as the distance of a peer that
// is reached at such an address. A peer is told, and believed about, only addresses of its own
// scope or wider.
type scope int

const (
	scopeNone scope = iota // never passed on: link-local, multicast, reserved, port 0
	scopeHost
	scopePrivate
	scopePublic
)

var (
	sharedRanges = prefixes("100.64.0.0/10", "198.18.0.0/15", "192.0.0.0/24", "fec0::/10")
	// The IPv6 ranges embed an IPv4 address, which could be a private one.
	reservedRanges = prefixes("0.0.0.0/8", "240.0.0.0/4", "::/96", "64:ff9b::/32", "2002::/16", "2001::/32")
)

func scopeOf(e netip.AddrPort) scope {
	ip := e.Addr()
	contains := func(p netip.Prefix) bool { return p.Contains(ip) }
	switch {
	case e.Port() == 0:
		return scopeNone
	case ip.IsLoopback():
		return scopeHost
	case !ip.IsGlobalUnicast() || slices.ContainsFunc(reservedRanges, contains):
		return scopeNone
	case ip.IsPrivate() || slices.ContainsFunc(sharedRanges, contains):
		return scopePrivate
	default:
		return scopePublic
	}
}

// distanceOf returns how far away a peer at e may be.
func distanceOf(e netip.AddrPort) scope {
	if s := scopeOf(e); s != scopeNone {
		return s
	}
	if e.Addr().IsLinkLocalUnicast() {
		return scopePrivate
	}
	return scopePublic
}

// realm is a set of networks in which a node needs only one address.
type realm struct {
	scope scope
	ip6   bool
}

func realmOf(e netip.AddrPort) realm { return realm{scopeOf(e), e.Addr().Is6()} }

// siteOf returns what limits count as one address: a host can use its whole IPv6 /64.
func siteOf(e netip.AddrPort) netip.Prefix {
	site, _ := e.Addr().Prefix(min(e.Addr().BitLen(), 64))
	return site
}

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}
