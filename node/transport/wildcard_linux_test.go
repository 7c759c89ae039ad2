package transport

import (
	"net"
	"net/netip"
	"testing"
	"time"
)

// Every address in 127.0.0.0/8 is a Linux host's own.
var firstLocal, secondLocal = netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("127.0.0.2")

// answersOnly drops what does not come from one address, as a NAT does.
type answersOnly struct {
	net.PacketConn
	from netip.Addr
}

func (c answersOnly) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := c.PacketConn.ReadFrom(b)
		if err != nil || endpointOf(from).Addr() == c.from {
			return n, from, err
		}
	}
}

// readdressed passes on a copy of each address, as an emulator may.
type readdressed struct{ net.PacketConn }

func (c readdressed) WriteTo(b []byte, to net.Addr) (int, error) {
	return c.PacketConn.WriteTo(b, net.UDPAddrFromAddrPort(endpointOf(to)))
}

func TestAWildcardSocketAnswersFromTheAddressThatWasDialled(t *testing.T) {
	seed := listen(t, Config{WrapConn: func(c net.PacketConn) net.PacketConn { return readdressed{c} }})
	for _, ip := range []netip.Addr{secondLocal, firstLocal} {
		p := listen(t, Config{Listen: "127.0.0.1:0", WrapConn: func(c net.PacketConn) net.PacketConn { return answersOnly{c, ip} }})
		_, far := p.link(seed, Target{Addr: directAddr(netip.AddrPortFrom(ip, seed.LocalAddr().Port()))}, true)
		far.Send([]byte("welcome"), true)
		next(t, p.messages)
		// The seed's own dial back gets through too.
		seed.join(p)
		if seed.Stats().SentBytes == 0 {
			t.Error("the seed's bytes went uncounted")
		}
	}
}

func TestTheKernelPicksTheSourceOfADialUntilThePeerDialsAnother(t *testing.T) {
	open := func(network string, ip net.IP) *net.UDPConn {
		udp, err := net.ListenUDP(network, &net.UDPAddr{IP: ip})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = udp.Close() })
		_ = udp.SetReadDeadline(time.Now().Add(time.Minute))
		return udp
	}
	opening := []byte{0xc0, 0, 0, 0, 1, 8}
	later := []byte{0x40}
	for _, network := range []string{"udp", "udp4"} {
		c := answeringAsDialled(open(network, nil)).(*wildcardConn)
		peer := open("udp4", firstLocal.AsSlice())
		pass := func(from, to net.PacketConn, at net.Addr, packet []byte) netip.Addr {
			t.Helper()
			if _, err := from.WriteTo(packet, at); err != nil {
				t.Fatal(err)
			}
			_, source, err := to.ReadFrom(make([]byte, len(opening)))
			if err != nil {
				t.Fatal(err)
			}
			return endpointOf(source).Addr()
		}
		second := net.UDPAddrFromAddrPort(netip.AddrPortFrom(secondLocal, endpointOf(c.LocalAddr()).Port()))
		expect := func(when string, packet []byte, want netip.Addr) {
			t.Helper()
			if got := pass(c, peer, peer.LocalAddr(), packet); got != want {
				t.Errorf("%s, %s: the source is %s, want %s", network, when, got, want)
			}
		}
		remote := endpointOf(peer.LocalAddr())

		expect("dialling", opening, firstLocal)
		pass(peer, c, second, later)
		expect("on a link that it dialled", later, firstLocal)
		pass(peer, c, second, opening)
		expect("once it is dialled", later, secondLocal)
		c.remotes.Add(remote, localEnd{ip: secondLocal.AsSlice(), heard: time.Now().Add(-2 * staleRemote)})
		expect("dialling a peer that is long silent", opening, firstLocal)
		c.remotes.Purge()
		pass(peer, c, second, later)
		expect("after the peer's port changed", later, secondLocal)
		c.remotes.Add(remote, localEnd{ip: net.IPv4(192, 0, 2, 1)})
		expect("after the host lost the address", later, firstLocal)
	}
}
