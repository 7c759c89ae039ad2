package wire

import "encoding/binary"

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
