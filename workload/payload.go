package workload

import (
	"encoding/binary"
	"slices"
)

// A bot's payload is a header and then zeros up to the drawn size. Numbers are big-endian.
//
//	0xFB | 0xA8 + flags | tag (2) | sequence (2) | if it fits: room (2) | ticket (6)
//
// No UTF-8 text starts with 0xFB. The shortest action of the published models is the 6 B that it needs.
const (
	magic         = 0xFBA8
	shortHeader   = 6
	headerInParty = 14
	ticketBits    = 48
)

type flags uint8

const (
	fromHost  flags = 1 << iota // the server side of a match
	reliably                    // sent on a stream
	continued                   // the next message holds more of the same action
	allFlags  = fromHost | reliably | continued

	// streams is the number of sequences: messages keep their order only among others of their kind.
	streams = int(fromHost|reliably) + 1
)

type header struct {
	flags    flags
	tag      uint16
	sequence uint16
	place    place
	// hasPlace is false in a parsed header that was too short to say.
	hasPlace bool
}

// place says which party of its category a player is in. The zero place is in none.
type place struct {
	room uint16
	// ticket is lower for those who came earlier, and never zero in a party.
	ticket uint64
}

func (h header) stream() int { return int(h.flags &^ continued) }

// appendPayload appends size bytes, or the short header if that is longer.
func (h header) appendPayload(dst []byte, size int) []byte {
	end := len(dst) + size
	dst = binary.BigEndian.AppendUint16(dst, magic|uint16(h.flags))
	dst = binary.BigEndian.AppendUint16(dst, h.tag)
	dst = binary.BigEndian.AppendUint16(dst, h.sequence)
	if size >= headerInParty {
		dst = binary.BigEndian.AppendUint64(dst, uint64(h.place.room)<<ticketBits|h.place.ticket)
	}
	return append(dst, make([]byte, max(end-len(dst), 0))...)
}

// parseHeader reports false for a payload that no bot wrote.
func parseHeader(data []byte) (h header, ok bool) {
	if len(data) < shortHeader || binary.BigEndian.Uint16(data)&^uint16(allFlags) != magic {
		return header{}, false
	}
	h = header{flags: flags(data[1]) & allFlags, tag: binary.BigEndian.Uint16(data[2:]), sequence: binary.BigEndian.Uint16(data[4:])}
	filler := data[shortHeader:]
	if len(data) >= headerInParty {
		packed := binary.BigEndian.Uint64(filler)
		h.place, h.hasPlace = place{uint16(packed >> ticketBits), packed & (1<<ticketBits - 1)}, true
		filler = data[headerInParty:]
	}
	return h, !slices.ContainsFunc(filler, func(b byte) bool { return b != 0 })
}

// Part is what a bot's payload says about the action that it carries.
type Part struct {
	// FromHost is set on the server side of a match.
	FromHost bool
	// Continued is set when the action was split, and the sender's next message holds more of it.
	Continued bool
}

// ParsePart lets whoever receives a bot's payloads measure its actions. It reports false for other payloads.
func ParsePart(data []byte) (Part, bool) {
	h, ok := parseHeader(data)
	return Part{h.flags&fromHost != 0, h.flags&continued != 0}, ok
}
