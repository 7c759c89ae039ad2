package wire

import (
	"encoding/binary"
	"slices"
)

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
	f.salt = salt
	f.bits = slices.Grow(f.bits[:0], size)[:size]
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
