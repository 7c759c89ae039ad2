package wire

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// Hello is the first message each way on a link.
type Hello struct {
	// Session is the same on every link to a peer until the sender forgets that peer or restarts.
	Session uint32
	// Serial numbers the sender's links, so that both ends keep the same one of two.
	Serial uint16
	// World and AoI are in metres; both are 0 while the sender has yet to adopt them.
	World, AoI float64
}

func (h *Hello) append(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(b, h.Session), h.Serial)
	return appendExactLength(appendExactLength(b, h.World), h.AoI)
}

func (h *Hello) parse(r *reader) {
	*h = Hello{Session: r.uint32(), Serial: r.uint16(), World: r.exactLength(), AoI: r.exactLength()}
	r.require((h.World == 0) == (h.AoI == 0))
}

// EncodeMeta packs a player's description of itself.
func EncodeMeta(meta map[string]string) ([]byte, error) {
	var b []byte
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		if !utf8.ValidString(key) || !utf8.ValidString(meta[key]) {
			return nil, fmt.Errorf("metadata %q is not valid UTF-8", key)
		}
		b = appendBytes(appendBytes(b, []byte(key)), []byte(meta[key]))
	}
	if len(b) > MaxMeta {
		return nil, fmt.Errorf("metadata takes %d bytes; the limit is %d", len(b), MaxMeta)
	}
	return b, nil
}

// DecodeMeta unpacks what EncodeMeta packed. Empty or malformed input gives nil.
func DecodeMeta(b []byte) map[string]string {
	if len(b) == 0 {
		return nil
	}
	r, meta := reader{rest: b}, map[string]string{}
	for len(r.rest) > 0 {
		key, value := r.bytes(MaxMeta), r.bytes(MaxMeta)
		r.require(utf8.Valid(key) && utf8.Valid(value))
		meta[string(key)] = string(value)
	}
	if r.failed {
		return nil
	}
	return meta
}
