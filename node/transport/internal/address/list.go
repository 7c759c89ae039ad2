// Package address encodes the routes to a peer, says how far each means the same thing, and works out a node's own.
package address

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/quon/quon/node/wire"
)

// A wire.Addr is a list of routes, best first. A route is an endpoint, or a relay's ID and endpoint:
//
//	endpoint = 0x00 | 0x04 ip[4] port[2] | 0x06 ip[16] port[2]
//	route    = endpoint | 0x01 id[32] endpoint
const (
	tagNone  = 0
	tagRelay = 1
	tagIP4   = 4
	tagIP6   = 6
)

// The most routes of each kind in a List.
const (
	MaxEndpoints = 4
	MaxRelays    = 1
)

// Route is one way to a peer.
type Route struct {
	Relay    wire.ID        // zero for a direct route
	Endpoint netip.AddrPort // the peer's, or the relay's; a relay's may be missing
}

// Relayed says whether the route leads through a relay.
func (r Route) Relayed() bool { return r.Relay != wire.ID{} }

// seenFrom blanks an endpoint that means nothing at the given distance. A relay's ID still may.
func (r Route) seenFrom(distance Scope) Route {
	if ScopeOf(r.Endpoint) < distance {
		r.Endpoint = netip.AddrPort{}
	}
	return r
}

// List is a decoded wire.Addr. With keeps it free of repeats, and within MaxEndpoints and MaxRelays.
type List []Route

// Direct returns the List of one endpoint.
func Direct(e netip.AddrPort) List { return List{{Endpoint: e}} }

// Decode returns the routes of encoded that mean something to a peer at the given distance.
func Decode(encoded wire.Addr, distance Scope) List { return List(nil).AppendUsable(encoded, distance) }

// With adds r, unless a has it or is full.
func (a List) With(r Route) List {
	alike := 0
	limit := MaxEndpoints
	if r.Relayed() {
		limit = MaxRelays
	}
	for _, other := range a {
		if other.Relayed() == r.Relayed() {
			alike++
		}
	}
	if alike == limit || r == (Route{}) || slices.Contains(a, r) {
		return a
	}
	return append(a, r)
}

// AppendUsable decodes onto a the routes of encoded that mean something to a peer at the given
// distance. It stops at the first that is malformed.
func (a List) AppendUsable(encoded wire.Addr, distance Scope) List {
	for len(encoded) > 0 {
		r, rest, ok := cutRoute(encoded)
		if !ok {
			break
		}
		a = a.With(r.seenFrom(distance))
		encoded = rest
	}
	return a
}

// Usable returns the routes that mean something to a peer at the given distance.
func (a List) Usable(distance Scope) (kept List) {
	for _, r := range a {
		kept = kept.With(r.seenFrom(distance))
	}
	return kept
}

// Append encodes a onto dst.
func (a List) Append(dst []byte) []byte {
	for _, r := range a {
		if r.Relayed() {
			dst = append(append(dst, tagRelay), r.Relay[:]...)
		}
		dst = AppendEndpoint(dst, r.Endpoint)
	}
	return dst
}

func cutRoute(b []byte) (r Route, rest []byte, ok bool) {
	if len(b) > len(r.Relay) && b[0] == tagRelay {
		b = b[1+copy(r.Relay[:], b[1:]):]
	}
	r.Endpoint, rest, ok = CutEndpoint(b)
	return r, rest, ok
}

// AppendEndpoint encodes e, which may be zero, onto dst.
func AppendEndpoint(dst []byte, e netip.AddrPort) []byte {
	switch ip := e.Addr(); {
	case ip.Is4():
		raw := ip.As4()
		dst = append(append(dst, tagIP4), raw[:]...)
	case ip.Is6():
		raw := ip.As16()
		dst = append(append(dst, tagIP6), raw[:]...)
	default:
		return append(dst, tagNone)
	}
	return binary.BigEndian.AppendUint16(dst, e.Port())
}

// CutEndpoint decodes the endpoint at the start of b.
func CutEndpoint(b []byte) (e netip.AddrPort, rest []byte, ok bool) {
	var size int
	switch {
	case len(b) >= 1 && b[0] == tagNone:
		return e, b[1:], true
	case len(b) >= 7 && b[0] == tagIP4:
		size = 4
	case len(b) >= 19 && b[0] == tagIP6:
		size = 16
	default:
		return e, nil, false
	}
	ip, _ := netip.AddrFromSlice(b[1 : 1+size])
	return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(b[1+size:])), b[3+size:], true
}
