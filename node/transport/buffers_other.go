//go:build !linux

package transport

import "net"

// GrowBuffers asks for SocketBuffer in each direction, and returns that, or 0 if it is refused.
func GrowBuffers(udp *net.UDPConn) (granted int) {
	if udp.SetReadBuffer(SocketBuffer) != nil || udp.SetWriteBuffer(SocketBuffer) != nil {
		return 0
	}
	return SocketBuffer
}
