package transport

import (
	"net"
	"syscall"
)

// GrowBuffers asks for SocketBuffer in each direction, and returns the smaller size granted.
func GrowBuffers(udp *net.UDPConn) (granted int) {
	raw, err := udp.SyscallConn()
	if err != nil || udp.SetReadBuffer(SocketBuffer) != nil || udp.SetWriteBuffer(SocketBuffer) != nil {
		return 0
	}
	// Linux caps the request silently, and reports twice what it granted.
	_ = raw.Control(func(fd uintptr) {
		read, _ := syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF)
		write, _ := syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_SNDBUF)
		granted = min(read, write) / 2
	})
	return granted
}
