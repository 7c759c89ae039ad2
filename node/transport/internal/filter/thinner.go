// Package filter picks out the QUIC packets that are not worth sending.
package filter

import (
	"maps"
	"sync"
	"time"
)

const (
	// firstRepeat is the least wait before a dial's first packet is sent again. quic-go waits 200 ms,
	// which a third of round trips on the Internet exceed; RFC 9002 waits a second.
	firstRepeat = 500 * time.Millisecond
	// twinWindow is the time within which a probe of the same size is a copy of the one before.
	twinWindow = 50 * time.Millisecond
)

// Thinner leaves out the handshake packets that quic-go sends to no purpose and has no setting for.
// To QUIC that is loss, which it survives. Three kinds go:
//   - repeats of a dial's first packet before firstRepeat;
//   - the second of each pair of probes;
//   - the dialler's acknowledgement of the listener's Initial packet, which is padded to 1,200 B,
//     when a Handshake packet goes with it and tells the listener as much.
type Thinner struct {
	handshakeTimeout time.Duration // a flight older than this is forgotten

	mu      sync.Mutex
	flights map[uint32]flight // by source connection ID
	sweptAt time.Time
}

// NewThinner returns a Thinner for one socket.
func NewThinner(handshakeTimeout time.Duration) *Thinner {
	return &Thinner{handshakeTimeout: handshakeTimeout, flights: map[uint32]flight{}}
}

// flight is the last long-header datagram that one connection sent.
type flight struct {
	at       time.Time
	size     int
	dest     uint32 // the head of the destination connection ID
	dialling bool   // the connection began with a dial from this socket
}

// Thin returns what is worth sending of a datagram with a long header, which may be nothing.
func (t *Thinner) Thin(datagram []byte, now time.Time) []byte {
	h, ok := parseLongHeader(datagram)
	if !ok {
		return datagram
	}
	rest := datagram[h.size:]
	opening := h.initial && len(rest) == 0 && len(datagram) >= PacketSize

	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweep(now)
	last, seen := t.flights[h.source]
	if !seen {
		last.dialling = opening
	}
	wait := twinWindow
	if opening && last.dialling {
		wait = firstRepeat
	}
	if h.initial && last.dialling && len(rest) > 0 && HasLongHeader(rest) {
		datagram = rest
	}
	if len(datagram) == last.size && h.dest == last.dest && now.Sub(last.at) < wait && len(datagram) > PacketSize/4 {
		return nil
	}
	t.flights[h.source] = flight{now, len(datagram), h.dest, last.dialling}
	return datagram
}

func (t *Thinner) sweep(now time.Time) {
	if now.Sub(t.sweptAt) < t.handshakeTimeout {
		return
	}
	maps.DeleteFunc(t.flights, func(_ uint32, f flight) bool { return now.Sub(f.at) > t.handshakeTimeout })
	t.sweptAt = now
}
