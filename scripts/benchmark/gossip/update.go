package gossip

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/quon/quon/geom"
)

// update is all that is published. It has a velocity, so that receivers predict as QuON's do.
type update struct {
	sender uint32
	// sent is in whole milliseconds, as QuON's timestamps are.
	sent   time.Duration
	motion geom.Motion
}

const (
	// idSize covers the sender and the time, which serve as the message ID.
	idSize     = 8
	updateSize = idSize + 4*4
)

func (u update) encode() []byte {
	b := binary.BigEndian.AppendUint32(make([]byte, 0, updateSize), u.sender)
	b = binary.BigEndian.AppendUint32(b, uint32(u.sent.Milliseconds()))
	for _, v := range [...]float64{u.motion.Pos.X, u.motion.Pos.Y, u.motion.Vel.X, u.motion.Vel.Y} {
		b = binary.BigEndian.AppendUint32(b, math.Float32bits(float32(v)))
	}
	return b
}

func decodeUpdate(b [updateSize]byte) update {
	word := func(i int) uint32 { return binary.BigEndian.Uint32(b[4*i:]) }
	point := func(i int) geom.Point {
		return geom.Point{X: float64(math.Float32frombits(word(i))), Y: float64(math.Float32frombits(word(i + 1)))}
	}
	return update{word(0), time.Duration(word(1)) * time.Millisecond, geom.Motion{Pos: point(2), Vel: point(4)}}
}

func (u update) positionAt(t time.Duration, world float64) geom.Point {
	return u.motion.After(t - u.sent).Pos.Clamp(world)
}
