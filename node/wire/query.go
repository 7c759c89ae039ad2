package wire

import (
	"encoding/binary"
	"math"
)

// Query asks for the players that the sender lacks.
type Query struct {
	// Binding is the distance to the sender's binding neighbour in each quadrant, infinite where it has none.
	// It is rounded up on the wire, so that a slightly closer player is never held back.
	Binding [4]float64
	Known   Filter
}

func (q *Query) append(b []byte) []byte {
	for _, d := range q.Binding {
		// The upper half of a float32 keeps its range, infinity included, to within 1%.
		b = binary.BigEndian.AppendUint16(b, uint16((math.Float32bits(float32(d))+0xffff)>>16))
	}
	return appendBytes(append(b, q.Known.salt), q.Known.bits)
}

func (q *Query) parse(r *reader) {
	for i := range q.Binding {
		q.Binding[i] = float64(math.Float32frombits(uint32(r.uint16()) << 16))
		r.require(q.Binding[i] >= 0)
	}
	q.Known = Filter{salt: r.uint8(), bits: r.bytes(maxFilter)}
}
