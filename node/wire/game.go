package wire

import "encoding/binary"

// Game is a payload of the application.
type Game struct {
	// Seq counts the session's reliable or unreliable messages, each on their own, and wraps.
	Seq uint16
	// Resumed says that the receiver was out of the sender's AoI for some reliable broadcasts before this one.
	Resumed bool
	Data    []byte
}

func (g *Game) append(b []byte) []byte {
	head := uint64(g.Seq) << 1
	if g.Resumed {
		head |= 1
	}
	return appendBytes(binary.AppendUvarint(b, head), g.Data)
}

func (g *Game) parse(r *reader) {
	head := r.uvarint(1<<17 - 1)
	*g = Game{Seq: uint16(head >> 1), Resumed: head&1 == 1, Data: r.bytes(MaxReliable)}
}
