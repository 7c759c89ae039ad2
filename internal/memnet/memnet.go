// Package memnet is a UDP network in memory, on which tests run real nodes in virtual time.
// No address on it touches a real one.
package memnet

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// Packet is one datagram.
type Packet struct {
	From, To netip.AddrPort
	Data     []byte
	// At is when it arrives.
	At time.Time
}

// Sent is a datagram as it left its socket, whether or not it arrived.
type Sent struct {
	From, To netip.AddrPort
	Data     []byte
	// At is when it left.
	At time.Time
}

// Network joins sockets.
type Network struct {
	mu      sync.Mutex
	delay   time.Duration
	sockets map[netip.AddrPort]*Socket
	route   func(*Packet) bool
	logging bool
	log     []Sent // since TakeLog; empty unless logging
}

// New returns a network on which every packet takes the same time.
func New(oneWay time.Duration) *Network {
	return &Network{delay: oneWay, sockets: map[netip.AddrPort]*Socket{}}
}

// SetRoute shows route every packet, one at a time. It may rewrite or delay it, or drop it by returning false.
func (n *Network) SetRoute(route func(*Packet) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.route = route
}

// SetDelay changes the time that packets take from now on.
func (n *Network) SetDelay(oneWay time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.delay = oneWay
}

// StartLog keeps every packet that is sent from now on, for TakeLog.
func (n *Network) StartLog() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.logging = true
}

// TakeLog returns the packets sent since the last call.
func (n *Network) TakeLog() []Sent {
	n.mu.Lock()
	defer n.mu.Unlock()
	log := n.log
	n.log = nil
	return log
}

// At returns a WrapConn that swaps a node's real socket for one at addr.
func (n *Network) At(addr string) func(net.PacketConn) net.PacketConn {
	return func(udp net.PacketConn) net.PacketConn {
		_ = udp.Close() // nothing has used it
		return n.Listen(addr)
	}
}

// Listen opens a socket.
func (n *Network) Listen(addr string) *Socket {
	s := &Socket{net: n, addr: netip.MustParseAddrPort(addr), inbox: make(chan Packet, 1024), closed: make(chan struct{})}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sockets[s.addr] = s
	return s
}

// Socket has as much of a net.PacketConn as QUIC uses.
type Socket struct {
	net.PacketConn
	net    *Network
	addr   netip.AddrPort
	inbox  chan Packet
	closed chan struct{}
	// inFlight is by time of arrival, so that timers which fire together cannot reorder it.
	inFlight []Packet
}

// WriteTo never fails.
func (s *Socket) WriteTo(b []byte, to net.Addr) (int, error) {
	n := s.net
	n.mu.Lock()
	defer n.mu.Unlock()
	target := to.(*net.UDPAddr).AddrPort()
	p := Packet{s.addr, netip.AddrPortFrom(target.Addr().Unmap(), target.Port()), bytes.Clone(b), time.Now().Add(n.delay)}
	if n.logging {
		n.log = append(n.log, Sent{p.From, p.To, p.Data, time.Now()})
	}
	if n.route != nil && !n.route(&p) {
		return len(b), nil
	}
	if receiver := n.sockets[p.To]; receiver != nil {
		i := len(receiver.inFlight)
		for i > 0 && receiver.inFlight[i-1].At.After(p.At) {
			i--
		}
		receiver.inFlight = slices.Insert(receiver.inFlight, i, p)
		time.AfterFunc(time.Until(p.At), receiver.arrive)
	}
	return len(b), nil
}

func (s *Socket) arrive() {
	s.net.mu.Lock()
	defer s.net.mu.Unlock()
	select {
	case s.inbox <- s.inFlight[0]:
	default:
	}
	s.inFlight = slices.Delete(s.inFlight, 0, 1)
}

// ReadFrom waits for a packet.
func (s *Socket) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case p := <-s.inbox:
		return copy(b, p.Data), net.UDPAddrFromAddrPort(p.From), nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

// Close frees the address.
func (s *Socket) Close() error {
	close(s.closed)
	s.net.mu.Lock()
	defer s.net.mu.Unlock()
	delete(s.net.sockets, s.addr)
	return nil
}

// LocalAddr returns the address that the socket was opened at.
func (s *Socket) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(s.addr) }

// SetReadDeadline does nothing: QUIC uses it only to stop reading, which Close does too.
func (s *Socket) SetReadDeadline(time.Time) error { return nil }

// SetReadBuffer keeps QUIC from warning.
func (s *Socket) SetReadBuffer(int) error { return nil }

// SetWriteBuffer keeps QUIC from warning.
func (s *Socket) SetWriteBuffer(int) error { return nil }
