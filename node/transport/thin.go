package transport

import (
	"encoding/binary"
	"maps"
	"sync"
	"time"

	"github.com/quic-go/quic-go/quicvarint"
)

const (
	// firstRepeat is the least wait before a dial's first packet is sent again. quic-go waits 200 ms,
	// which a third of round trips on the Internet exceed; RFC 9002 waits a second.
	firstRepeat = 500 * time.Millisecond
	// twinWindow is the time within which a probe of the same size is a copy of the one before.
	twinWindow = 50 * time.Millisecond
)

// thinner leaves out the handshake packets that quic-go sends to no purpose and has no setting for.
// To QUIC that is loss, which it survives. Three kinds go:
//   - repeats of a dial's first packet before firstRepeat;
//   - the second of each pair of probes;
//   - the dialler's acknowledgement of the listener's Initial packet, which is padded to 1,200 B,
//     when a Handshake packet goes with it and tells the listener as much.
type thinner struct {
	mu      sync.Mutex
	flights map[uint32]flight // by source connection ID
	sweptAt time.Time
}

// flight is the last long-header datagram that one connection sent.
type flight struct {
	at       time.Time
	size     int
	dest     uint32 // the head of the destination connection ID
	dialling bool
}

// thin returns what is worth sending of a datagram with a long header, which may be nothing.
func (t *thinner) thin(datagram []byte, now time.Time) []byte {
	h, ok := parseLongHeader(datagram)
	if !ok {
		return datagram
	}
	rest := datagram[h.size:]
	opening := h.initial && len(rest) == 0 && len(datagram) >= packetSize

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
	if h.initial && last.dialling && len(rest) > 0 && hasLongHeader(rest) {
		datagram = rest
	}
	if len(datagram) == last.size && h.dest == last.dest && now.Sub(last.at) < wait && len(datagram) > packetSize/4 {
		return nil
	}
	t.flights[h.source] = flight{now, len(datagram), h.dest, last.dialling}
	return datagram
}

func (t *thinner) sweep(now time.Time) {
	if now.Sub(t.sweptAt) < handshakeTimeout {
		return
	}
	maps.DeleteFunc(t.flights, func(_ uint32, f flight) bool { return now.Sub(f.at) > handshakeTimeout })
	t.sweptAt = now
}

// longHeader is the clear part of an Initial or Handshake packet (RFC 9000, section 17.2).
type longHeader struct {
	initial      bool
	dest, source uint32
	size         int // of the whole packet
}

func parseLongHeader(datagram []byte) (h longHeader, ok bool) {
	const typeBits, initial, handshake, idsAt = 0x30, 0x00, 0x20, 5
	if len(datagram) < idsAt || datagram[0]&typeBits != initial && datagram[0]&typeBits != handshake {
		return h, false
	}
	h.initial = datagram[0]&typeBits == initial
	// A connection ID's length byte is below 64, so it reads as a varint too.
	dest, b := cutQUICField(datagram[idsAt:])
	source, b := cutQUICField(b)
	if h.initial {
		_, b = cutQUICField(b) // the token
	}
	payload, b := cutQUICField(b)
	if len(dest) < 4 || len(source) < 4 || len(payload) == 0 {
		return h, false
	}
	h.dest, h.source, h.size = binary.BigEndian.Uint32(dest), binary.BigEndian.Uint32(source), len(datagram)-len(b)
	return h, true
}

// cutQUICField cuts a field that follows its length. If b is too short, it returns nothing.
func cutQUICField(b []byte) (field, rest []byte) {
	size, n, err := quicvarint.Parse(b)
	if err != nil || size > uint64(len(b)-n) {
		return nil, nil
	}
	return b[n : n+int(size)], b[n+int(size):]
}

func hasLongHeader(packet []byte) bool { return packet[0]&0x80 != 0 }
