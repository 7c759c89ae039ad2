// Package stage is what the baselines share: their sockets and their movement.
package stage

import (
	"net"
	"sync/atomic"

	"github.com/quon/quon/internal/lab/netem"
	"github.com/quon/quon/node/transport"
)

// headers are those of IPv4 and UDP, which QuON's transport counts too.
const headers = 20 + 8

// Socket is a loopback UDP socket that counts what it sends, above the emulator. It hides the kernel's socket
// from quic-go, which therefore spends nothing on path MTU discovery.
type Socket struct {
	net.PacketConn
	Addr           *net.UDPAddr
	bytes, packets atomic.Uint64
}

// Listen opens the socket of one host of the emulated network.
func Listen(emulator *netem.Emulator, host int) (*Socket, error) {
	udp, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	transport.GrowBuffers(udp)
	return &Socket{PacketConn: emulator.Wrap(host)(udp), Addr: udp.LocalAddr().(*net.UDPAddr)}, nil
}

// WriteTo implements net.PacketConn.
func (s *Socket) WriteTo(packet []byte, to net.Addr) (int, error) {
	n, err := s.PacketConn.WriteTo(packet, to)
	if err == nil {
		s.bytes.Add(uint64(n + headers))
		s.packets.Add(1)
	}
	return n, err
}

// Sent returns the totals so far.
func (s *Socket) Sent() (bytes, packets uint64) { return s.bytes.Load(), s.packets.Load() }

// SetReadBuffer keeps quic-go from warning of a buffer that Listen has seen to.
func (s *Socket) SetReadBuffer(int) error { return nil }

// SetWriteBuffer does the same for the other buffer.
func (s *Socket) SetWriteBuffer(int) error { return nil }
