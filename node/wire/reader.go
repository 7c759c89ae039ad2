package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// ErrMalformed is the error for any input that is not a valid message.
var ErrMalformed = errors.New("malformed message")

// reader consumes a message. After the first fault it yields zeros, so that parsers check once, at the end.
type reader struct {
	rest   []byte
	failed bool
}

var zeros [len(ID{})]byte

func (r *reader) require(ok bool) {
	if !ok {
		r.rest = nil
		r.failed = true
	}
}

func (r *reader) finish() error {
	if r.failed || len(r.rest) > 0 {
		return ErrMalformed
	}
	return nil
}

// fixed takes n bytes, at most as many as an ID has.
func (r *reader) fixed(n int) []byte {
	if len(r.rest) < n {
		r.require(false)
		return zeros[:n]
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) uint8() uint8   { return r.fixed(1)[0] }
func (r *reader) uint16() uint16 { return binary.BigEndian.Uint16(r.fixed(2)) }
func (r *reader) uint32() uint32 { return binary.BigEndian.Uint32(r.fixed(4)) }
func (r *reader) id() ID         { return ID(r.fixed(len(ID{}))) }

func (r *reader) uvarint(limit uint64) uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v > limit {
		r.require(false)
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func appendBytes(b, data []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

func (r *reader) bytes(limit int) []byte {
	n := int(r.uvarint(uint64(limit)))
	if n > len(r.rest) {
		r.require(false)
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// A length is a distance or a coordinate: finite, and from 0 to MaxWorld.

func appendLength(b []byte, v float64) []byte {
	return binary.BigEndian.AppendUint32(b, math.Float32bits(float32(v)))
}

func (r *reader) length() float64 { return r.checkLength(float64(math.Float32frombits(r.uint32()))) }

// appendExactLength reverses the bytes, since a round number ends in zeros, which a varint then leaves out.
func appendExactLength(b []byte, v float64) []byte {
	return binary.AppendUvarint(b, bits.ReverseBytes64(math.Float64bits(v)))
}

func (r *reader) exactLength() float64 {
	return r.checkLength(math.Float64frombits(bits.ReverseBytes64(r.uvarint(math.MaxUint64))))
}

func (r *reader) checkLength(v float64) float64 {
	r.require(v >= 0 && v <= MaxWorld)
	return v
}

// upTo takes one byte that must not exceed limit.
func (r *reader) upTo(limit uint8) uint8 {
	v := r.uint8()
	r.require(v <= limit)
	return v
}
