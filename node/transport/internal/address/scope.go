package address

import (
	"net"
	"net/netip"
	"slices"
)

// Scope is how far an address means the same thing. It also serves as the distance of a peer that
// is reached at such an address. A peer is told, and believed about, only addresses of its own
// scope or wider.
type Scope int

// The scopes, from the narrowest to the widest.
const (
	ScopeNone Scope = iota // never passed on: link-local, multicast, reserved, port 0
	ScopeHost
	ScopePrivate
	ScopePublic
)

var (
	sharedRanges = prefixes("100.64.0.0/10", "198.18.0.0/15", "192.0.0.0/24", "fec0::/10")
	// The IPv6 ranges embed an IPv4 address, which could be a private one.
	reservedRanges = prefixes("0.0.0.0/8", "240.0.0.0/4", "::/96", "64:ff9b::/32", "2002::/16", "2001::/32")
)

// ScopeOf returns how far e means the same thing.
func ScopeOf(e netip.AddrPort) Scope {
	ip := e.Addr()
	contains := func(p netip.Prefix) bool { return p.Contains(ip) }
	switch {
	case e.Port() == 0:
		return ScopeNone
	case ip.IsLoopback():
		return ScopeHost
	case !ip.IsGlobalUnicast() || slices.ContainsFunc(reservedRanges, contains):
		return ScopeNone
	case ip.IsPrivate() || slices.ContainsFunc(sharedRanges, contains):
		return ScopePrivate
	default:
		return ScopePublic
	}
}

// DistanceOf returns how far away a peer at e may be.
func DistanceOf(e netip.AddrPort) Scope {
	if s := ScopeOf(e); s != ScopeNone {
		return s
	}
	if e.Addr().IsLinkLocalUnicast() {
		return ScopePrivate
	}
	return ScopePublic
}

// realm is a set of networks in which a node needs only one address.
type realm struct {
	scope Scope
	ip6   bool
}

func realmOf(e netip.AddrPort) realm { return realm{ScopeOf(e), e.Addr().Is6()} }

// SameRealm says whether a node that is reached at one of two endpoints has no need of the other.
func SameRealm(a, b netip.AddrPort) bool { return realmOf(a) == realmOf(b) }

// EndpointOf converts a UDP address. An IPv4 address never comes in IPv6 form.
func EndpointOf(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr)
	endpoint := udp.AddrPort()
	return netip.AddrPortFrom(endpoint.Addr().Unmap(), endpoint.Port())
}

// SiteOf returns what limits count as one address: a host can use its whole IPv6 /64.
func SiteOf(e netip.AddrPort) netip.Prefix {
	site, _ := e.Addr().Prefix(min(e.Addr().BitLen(), 64))
	return site
}

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}
