//go:build !linux

package socket

import "net"

// readDelayingAck reads what has arrived, or returns 0 at the end. These systems delay acknowledgements unasked.
func readDelayingAck(conn *net.TCPConn, buffer []byte) int {
	n, _ := conn.Read(buffer)
	return n
}
