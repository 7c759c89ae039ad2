package transport

import (
	"net"
	"net/netip"
	"testing"

	"github.com/quon/quon/node/transport/internal/address"
)

// Every address in 127.0.0.0/8 is a Linux host's own.
var (
	firstLocal  = netip.MustParseAddr("127.0.0.1")
	secondLocal = netip.MustParseAddr("127.0.0.2")
)

// answersOnly drops what does not come from one address, as a NAT does.
type answersOnly struct {
	net.PacketConn
	from netip.Addr
}

func (c answersOnly) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := c.PacketConn.ReadFrom(b)
		if err != nil || address.EndpointOf(from).Addr() == c.from {
			return n, from, err
		}
	}
}

// readdressed passes on a copy of each address, as an emulator may.
type readdressed struct{ net.PacketConn }

func (c readdressed) WriteTo(b []byte, to net.Addr) (int, error) {
	return c.PacketConn.WriteTo(b, net.UDPAddrFromAddrPort(address.EndpointOf(to)))
}

func TestAWildcardSocketAnswersFromTheAddressThatWasDialled(t *testing.T) {
	seed := listen(t, Config{WrapConn: func(c net.PacketConn) net.PacketConn { return readdressed{c} }})
	for _, ip := range []netip.Addr{secondLocal, firstLocal} {
		p := listen(t, Config{Listen: "127.0.0.1:0", WrapConn: func(c net.PacketConn) net.PacketConn { return answersOnly{c, ip} }})
		_, far := p.link(seed, Target{Addr: address.AppendEndpoint(nil, netip.AddrPortFrom(ip, seed.LocalAddr().Port()))}, true)
		far.Send([]byte("welcome"), true)
		next(t, p.messages)
		// The seed's own dial back gets through too.
		seed.join(p)
		if seed.Stats().SentBytes == 0 {
			t.Error("the seed's bytes went uncounted")
		}
	}
}
