package transport

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// socket counts what QUIC sends and receives.
type socket struct {
	net.PacketConn
	local          netip.AddrPort
	drops          *dropCounters
	probed         func(netip.AddrPort)
	sent, received meter
	thinner        thinner
	pings          pingBudget
	muted          atomic.Bool
	observers      sync.Map // netip.AddrPort to *Link; their packets are not counted
	close          func() error
}

type meter struct{ bytes, packets atomic.Uint64 }

func openSocket(config Config, drops *dropCounters, probed func(netip.AddrPort)) (*socket, error) {
	bind, err := net.ResolveUDPAddr("udp", cmp.Or(config.Listen, ":0"))
	if err != nil {
		return nil, fmt.Errorf("listen address %q: %w", config.Listen, err)
	}
	udp, err := net.ListenUDP("udp", bind)
	if err != nil {
		return nil, err
	}
	smallBuffers.check(config.Log, GrowBuffers(udp))
	s := &socket{PacketConn: answeringAsDialled(udp), drops: drops, probed: probed, thinner: thinner{flights: map[uint32]flight{}}}
	if config.WrapConn != nil {
		s.PacketConn = config.WrapConn(s.PacketConn)
	}
	s.local = endpointOf(s.LocalAddr())
	s.close = sync.OnceValue(s.PacketConn.Close)
	return s, nil
}

func (s *socket) ReadFrom(packet []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(packet)
	if err == nil {
		s.count(&s.received, n, from)
	}
	return n, from, err
}

func (s *socket) WriteTo(packet []byte, to net.Addr) (int, error) {
	worthSending := packet
	switch {
	case hasLongHeader(packet):
		worthSending = s.thinner.thin(packet, time.Now())
	case len(packet) != pingSize:
		s.pings.earn()
	case s.pings.spend():
		s.probed(endpointOf(to))
	default:
		s.drops.add(DropPingBudget)
		worthSending = nil
	}
	if len(worthSending) == 0 || s.muted.Load() {
		return len(packet), nil
	}
	_, err := s.PacketConn.WriteTo(worthSending, to)
	if err == nil {
		s.count(&s.sent, len(worthSending), to)
		return len(packet), nil
	}
	s.drops.add(DropSendFailed)
	if hasLongHeader(packet) {
		return 0, err // a dial fails at once, with the cause
	}
	return len(packet), nil // an open link outlives a moment without a route
}

func (s *socket) Close() error { return s.close() }

// SetReadBuffer and SetWriteBuffer keep quic-go from warning of buffers that openSocket has seen to.
func (s *socket) SetReadBuffer(int) error  { return nil }
func (s *socket) SetWriteBuffer(int) error { return nil }

func (s *socket) count(m *meter, payload int, remote net.Addr) {
	const udpHeader, ip4Header, ip6Header = 8, 20, 40
	endpoint := endpointOf(remote)
	if _, observer := s.observers.Load(endpoint); observer {
		return
	}
	size := payload + udpHeader + ip4Header
	if endpoint.Addr().Is6() {
		size = payload + udpHeader + ip6Header
	}
	m.bytes.Add(uint64(size))
	m.packets.Add(1)
}

// reaches says whether the socket, as it is bound, can send to ip.
func (s *socket) reaches(ip netip.Addr) bool {
	local := s.local.Addr()
	if !ip.IsValid() {
		return false
	}
	if local.IsUnspecified() {
		return local.Is6() || ip.Is4()
	}
	return local.Is4() == ip.Is4() && (!local.IsLoopback() || ip.IsLoopback())
}

func endpointOf(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr)
	endpoint := udp.AddrPort()
	return netip.AddrPortFrom(endpoint.Addr().Unmap(), endpoint.Port())
}
