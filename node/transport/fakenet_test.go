package transport

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// packet is one UDP datagram on a fakeNet.
type packet struct {
	from, to netip.AddrPort
	data     []byte
	at       time.Time
}

// fakeNet is a network in memory, for virtual time. No address on it touches a real one.
type fakeNet struct {
	mu      sync.Mutex
	delay   time.Duration
	sockets map[netip.AddrPort]*fakeSocket
	// route may rewrite or delay a packet, or drop it by returning false.
	route func(*packet) bool
	log   []packet
}

func newFakeNet(oneWay time.Duration) *fakeNet {
	return &fakeNet{delay: oneWay, sockets: map[netip.AddrPort]*fakeSocket{}}
}

func (n *fakeNet) setRoute(route func(*packet) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.route = route
}

// takeLog returns the packets sent since the last call.
func (n *fakeNet) takeLog() []packet {
	n.mu.Lock()
	defer n.mu.Unlock()
	log := n.log
	n.log = nil
	return log
}

// at returns a Config.WrapConn that swaps the real socket for one at addr.
func (n *fakeNet) at(addr string) func(net.PacketConn) net.PacketConn {
	return func(udp net.PacketConn) net.PacketConn {
		_ = udp.Close()
		return n.socket(addr)
	}
}

func (n *fakeNet) socket(addr string) *fakeSocket {
	s := &fakeSocket{net: n, addr: netip.MustParseAddrPort(addr), inbox: make(chan packet, 1024), closed: make(chan struct{})}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sockets[s.addr] = s
	return s
}

type fakeSocket struct {
	net.PacketConn
	net    *fakeNet
	addr   netip.AddrPort
	inbox  chan packet
	closed chan struct{}

	inFlight []packet // by time of arrival, so that timers which fire together cannot reorder them
}

func (s *fakeSocket) WriteTo(b []byte, to net.Addr) (int, error) {
	n := s.net
	n.mu.Lock()
	defer n.mu.Unlock()
	p := packet{s.addr, endpointOf(to), bytes.Clone(b), time.Now()}
	n.log = append(n.log, p)
	p.at = p.at.Add(n.delay)
	if n.route == nil || n.route(&p) {
		if receiver := n.sockets[p.to]; receiver != nil {
			i := len(receiver.inFlight)
			for i > 0 && receiver.inFlight[i-1].at.After(p.at) {
				i--
			}
			receiver.inFlight = slices.Insert(receiver.inFlight, i, p)
			time.AfterFunc(time.Until(p.at), receiver.arrive)
		}
	}
	return len(b), nil
}

func (s *fakeSocket) arrive() {
	s.net.mu.Lock()
	defer s.net.mu.Unlock()
	select {
	case s.inbox <- s.inFlight[0]:
	default:
	}
	s.inFlight = slices.Delete(s.inFlight, 0, 1)
}

func (s *fakeSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case p := <-s.inbox:
		return copy(b, p.data), net.UDPAddrFromAddrPort(p.from), nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *fakeSocket) Close() error {
	close(s.closed)
	s.net.mu.Lock()
	defer s.net.mu.Unlock()
	delete(s.net.sockets, s.addr)
	return nil
}

func (s *fakeSocket) LocalAddr() net.Addr             { return net.UDPAddrFromAddrPort(s.addr) }
func (s *fakeSocket) SetReadDeadline(time.Time) error { return nil }
func (s *fakeSocket) SetReadBuffer(int) error         { return nil }
func (s *fakeSocket) SetWriteBuffer(int) error        { return nil }
