package wire

import (
	"encoding/binary"
	"math"
	"slices"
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

const (
	maxFilter = 512
	// Eight bits and four hashes a player hide about one unknown player in forty, under each salt another.
	filterHashes = 4
)

// Filter is a salted Bloom filter of players.
type Filter struct {
	salt uint8
	bits []byte
}

// Key is the part of an ID that a Filter hashes.
func (id *ID) Key() uint64 { return binary.LittleEndian.Uint64(id[:]) }

// Reset empties the filter and sizes it for n players.
func (f *Filter) Reset(n int, salt uint8) {
	size := min(n+2, maxFilter)
	f.salt, f.bits = salt, slices.Grow(f.bits[:0], size)[:size]
	clear(f.bits)
}

// Add puts a player's Key into the filter.
func (f *Filter) Add(key uint64) {
	for h, i := f.hash(key), 0; i < filterHashes; h, i = h>>16, i+1 {
		bit := f.bit(h)
		f.bits[bit>>3] |= 1 << (bit & 7)
	}
}

// Has reports whether a player's Key is probably in the filter. False is certain.
func (f *Filter) Has(key uint64) bool {
	if len(f.bits) == 0 {
		return false
	}
	for h, i := f.hash(key), 0; i < filterHashes; h, i = h>>16, i+1 {
		if bit := f.bit(h); f.bits[bit>>3]&(1<<(bit&7)) == 0 {
			return false
		}
	}
	return true
}

func (f *Filter) bit(h uint64) uint64 { return (h & 0xffff) * uint64(len(f.bits)*8) >> 16 }

// hash is part of the wire format: the finaliser of SplitMix64.
func (f *Filter) hash(key uint64) uint64 {
	h := key + uint64(f.salt)*0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
