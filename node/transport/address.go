package transport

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

	maxEndpoints = 4
	maxRelays    = 1
)

// route is one way to a peer.
type route struct {
	relay    wire.ID        // zero for a direct route
	endpoint netip.AddrPort // the peer's, or the relay's; a relay's may be missing
}

func (r route) relayed() bool { return r.relay != wire.ID{} }

// seenFrom blanks an endpoint that means nothing at the given distance. A relay's ID still may.
func (r route) seenFrom(distance scope) route {
	if scopeOf(r.endpoint) < distance {
		r.endpoint = netip.AddrPort{}
	}
	return r
}

// address is a decoded wire.Addr.
type address []route

// with adds r, unless a has it or is full.
func (a address) with(r route) address {
	alike, limit := 0, maxEndpoints
	if r.relayed() {
		limit = maxRelays
	}
	for _, other := range a {
		if other.relayed() == r.relayed() {
			alike++
		}
	}
	if alike == limit || r == (route{}) || slices.Contains(a, r) {
		return a
	}
	return append(a, r)
}

// appendUsable decodes onto a the routes of encoded that mean something to a peer at the given
// distance. It stops at the first that is malformed.
func (a address) appendUsable(encoded wire.Addr, distance scope) address {
	for len(encoded) > 0 {
		r, rest, ok := cutRoute(encoded)
		if !ok {
			break
		}
		a, encoded = a.with(r.seenFrom(distance)), rest
	}
	return a
}

// usable returns the routes that mean something to a peer at the given distance.
func (a address) usable(distance scope) (kept address) {
	for _, r := range a {
		kept = kept.with(r.seenFrom(distance))
	}
	return kept
}

func (a address) append(dst []byte) []byte {
	for _, r := range a {
		if r.relayed() {
			dst = append(append(dst, tagRelay), r.relay[:]...)
		}
		dst = appendEndpoint(dst, r.endpoint)
	}
	return dst
}

func cutRoute(b []byte) (r route, rest []byte, ok bool) {
	if len(b) > len(r.relay) && b[0] == tagRelay {
		b = b[1+copy(r.relay[:], b[1:]):]
	}
	r.endpoint, rest, ok = cutEndpoint(b)
	return r, rest, ok
}

func appendEndpoint(dst []byte, e netip.AddrPort) []byte {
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

func cutEndpoint(b []byte) (e netip.AddrPort, rest []byte, ok bool) {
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

func directAddr(e netip.AddrPort) wire.Addr { return appendEndpoint(nil, e) }
