package transport

import (
	"time"

	"github.com/quic-go/quic-go"
)

// maxDatagramWait is how long datagrams may have been waiting for QUIC before no more may join them.
const maxDatagramWait = 50 * time.Millisecond

// unsentDatagrams estimates what waits inside QUIC, which does not tell. It sends datagrams before all else, so
// whatever it has sent is taken to be those.
type unsentDatagrams struct {
	// bytes were waiting when QUIC had sent bytesSent in all.
	bytes, bytesSent uint64
	// since is when none were last seen to wait.
	since time.Time
}

// allows takes a burst of up to one congestion window, and no more until that has left.
func (u *unsentDatagrams) allows(size int, stats quic.ConnectionStats) bool {
	if stats.BytesSent > u.bytesSent {
		u.bytes -= min(u.bytes, stats.BytesSent-u.bytesSent)
		u.bytesSent = stats.BytesSent
	}
	if u.bytes == 0 {
		u.since = time.Now()
		return true
	}
	return u.bytes+uint64(size) <= stats.CongestionWindow && time.Since(u.since) < maxDatagramWait
}
