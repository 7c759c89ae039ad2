package transport

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"
)

func TestABurstOfDatagramsMayFillOneCongestionWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var u unsentDatagrams
		stats := quic.ConnectionStats{CongestionWindow: 3000}
		if !u.allows(4000, stats) {
			t.Error("the first was refused")
		}
		u.bytes = 2000
		if !u.allows(1000, stats) || u.allows(1001, stats) {
			t.Error("the room is not 1,000 B")
		}
		stats.BytesSent = 500
		if !u.allows(1500, stats) || u.allows(1501, stats) {
			t.Error("the 500 B that left did not make as much room")
		}
	})
}

func TestNoDatagramJoinsThoseThatHaveWaitedFiftyMilliseconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var u unsentDatagrams
		stats := quic.ConnectionStats{CongestionWindow: 3000}
		u.allows(100, stats)
		u.bytes = 100
		if <-time.After(49 * time.Millisecond); !u.allows(100, stats) {
			t.Error("one was refused after 49 ms")
		}
		if <-time.After(time.Millisecond); u.allows(100, stats) {
			t.Error("one was taken after 50 ms")
		}
		if stats.BytesSent = 150; !u.allows(100, stats) {
			t.Error("one was refused after all had left")
		}
	})
}
