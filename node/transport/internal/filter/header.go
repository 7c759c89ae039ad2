package filter

import (
	"encoding/binary"

	"github.com/quic-go/quic-go/quicvarint"
)

// PacketSize is QUIC's minimum, which fits a 1,280 B MTU under IPv6 too.
const PacketSize = 1200

// longHeader is the clear part of an Initial or Handshake packet (RFC 9000, section 17.2).
type longHeader struct {
	initial      bool
	dest, source uint32
	size         int // of the whole packet
}

func parseLongHeader(datagram []byte) (h longHeader, ok bool) {
	const (
		typeBits  = 0x30
		initial   = 0x00
		handshake = 0x20
		idsAt     = 5
	)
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
	h.dest = binary.BigEndian.Uint32(dest)
	h.source = binary.BigEndian.Uint32(source)
	h.size = len(datagram) - len(b)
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

// HasLongHeader says whether a packet, which must not be empty, belongs to a handshake.
func HasLongHeader(packet []byte) bool { return packet[0]&0x80 != 0 }

// OpensConnection says whether a packet is a dial's first. Only that has a destination connection ID of
// 8 bytes or more (RFC 9000, section 7.2); those that a node issues have 4.
func OpensConnection(packet []byte) bool {
	const (
		lengthAt     = 5
		leastFirstID = 8
	)
	return len(packet) > lengthAt && HasLongHeader(packet) && packet[lengthAt] >= leastFirstID
}
