package socket

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// readDelayingAck reads what has arrived, or returns 0 or less at the end.
//
// Linux delays acknowledgements for a peer that answers, as a game server does, but acknowledges at once
// for one that only reads, which would hide what Nagle's algorithm does to a game. It forgets the option
// whenever a delay runs out, so it is set again just before each read.
func readDelayingAck(conn *net.TCPConn, buffer []byte) (n int) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Read(func(fd uintptr) (done bool) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 0)
		n, err = unix.Read(int(fd), buffer)
		return !errors.Is(err, unix.EAGAIN)
	})
	return n
}
