package transport

import (
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

const (
	// rememberedRemotes leaves room for every link. One that is forgotten comes back with its next packet.
	rememberedRemotes = 2 * maxLinks
	// staleRemote is the silence after which a dial may leave from another address, as it must when
	// the host has changed networks. A peer with a live link is heard more often.
	staleRemote = 5 * time.Second
)

// wildcardConn is a socket on all of a host's addresses that answers each peer from the one that it
// dialled, since a NAT drops an answer from any other.
//
// quic-go does that only if it has the socket to itself, with nothing in between to count, thin or
// delay packets. So this goes at the bottom, and keeps by remote endpoint what those layers cannot carry.
type wildcardConn struct {
	*net.UDPConn
	control []byte // for ReadFrom, which QUIC calls from one goroutine
	ip6     bool   // such a socket reports IPv4 addresses in IPv6 form too

	mu      sync.Mutex
	remotes *simplelru.LRU[netip.AddrPort, localEnd]
}

// localEnd is this host's end of the flow with one remote endpoint.
type localEnd struct {
	// ip is the source of packets. It is nil if this node dialled: the kernel then picks, so that the
	// link follows the host to another network.
	ip    net.IP
	heard time.Time
}

// answeringAsDialled returns udp itself if it has one address, or the system cannot tell which was dialled.
func answeringAsDialled(udp *net.UDPConn) net.PacketConn {
	local := endpointOf(udp.LocalAddr()).Addr()
	if !local.IsUnspecified() {
		return udp
	}
	c := &wildcardConn{UDPConn: udp, ip6: local.Is6()}
	var err error
	if c.ip6 {
		c.control = ipv6.NewControlMessage(ipv6.FlagDst)
		err = ipv6.NewPacketConn(udp).SetControlMessage(ipv6.FlagDst, true)
	} else {
		c.control = ipv4.NewControlMessage(ipv4.FlagDst)
		err = ipv4.NewPacketConn(udp).SetControlMessage(ipv4.FlagDst, true)
	}
	if err != nil {
		return udp
	}
	c.remotes, _ = simplelru.NewLRU[netip.AddrPort, localEnd](rememberedRemotes, nil) // it refuses only a size below 1
	return c
}

func (c *wildcardConn) ReadFrom(packet []byte) (int, net.Addr, error) {
	n, controlSize, _, from, err := c.ReadMsgUDP(packet, c.control)
	if err != nil {
		return 0, nil, err
	}
	remote := endpointOf(from)
	c.mu.Lock()
	defer c.mu.Unlock()
	end, known := c.remotes.Get(remote)
	if !known || end.ip != nil || opensConnection(packet[:n]) {
		end.ip = c.destination(c.control[:controlSize])
	}
	end.heard = time.Now()
	c.remotes.Add(remote, end)
	return n, from, nil
}

// destination returns the address to which a packet was sent, or nil if the system did not say.
func (c *wildcardConn) destination(control []byte) net.IP {
	if c.ip6 {
		var m ipv6.ControlMessage
		if m.Parse(control) != nil {
			return nil
		}
		return m.Dst
	}
	var m ipv4.ControlMessage
	if m.Parse(control) != nil {
		return nil
	}
	return m.Dst
}

func (c *wildcardConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	remote := endpointOf(to)
	if source := c.source(remote, packet); source != nil {
		if n, _, err := c.WriteMsgUDP(packet, sentFrom(source), to.(*net.UDPAddr)); err == nil {
			return n, nil
		}
		// The host may have lost that address. Any other failure comes again below.
	}
	return c.UDPConn.WriteTo(packet, to)
}

func (c *wildcardConn) source(remote netip.AddrPort, packet []byte) net.IP {
	c.mu.Lock()
	defer c.mu.Unlock()
	end, _ := c.remotes.Get(remote)
	if opensConnection(packet) && time.Since(end.heard) > staleRemote {
		c.remotes.Add(remote, localEnd{})
		return nil
	}
	return end.ip
}

func sentFrom(source net.IP) (control []byte) {
	if source.To4() != nil {
		return (&ipv4.ControlMessage{Src: source}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: source}).Marshal()
}

// opensConnection says whether a packet is a dial's first. Only that has a destination connection ID of
// 8 bytes or more (RFC 9000, section 7.2); those that a node issues have 4.
func opensConnection(packet []byte) bool {
	const lengthAt, leastFirstID = 5, 8
	return len(packet) > lengthAt && hasLongHeader(packet) && packet[lengthAt] >= leastFirstID
}
