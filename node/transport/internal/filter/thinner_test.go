package filter

import (
	"bytes"
	"testing"
	"time"
)

func FuzzThinner(f *testing.F) {
	f.Add([]byte{0xc0, 0, 0, 0, 1, 4, 1, 2, 3, 4, 4, 5, 6, 7, 8, 0, 1, 9, 0xe0})
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if OpensConnection(datagram) && !HasLongHeader(datagram) {
			t.Error("a packet with a short header opened a connection")
		}
		if kept := NewThinner(time.Second).Thin(datagram, time.Time{}); !bytes.Equal(kept, datagram) {
			t.Errorf("a connection's first datagram was cut to %d bytes", len(kept))
		}
	})
}
