package mobility

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/quon/quon/geom"
)

// key names a tree of random streams, so that any slot and any block of time has its own without drawing the others.
type key uint64

// Children of a key that are not slots or blocks, which count from zero.
const (
	sharedStream = -1 - iota
	startStream
	phaseStream
	anchorStream
)

func (k key) child(n int64) key {
	d := k.draws(n)
	return key(d.pcg.Uint64())
}

func (k key) draws(n int64) draws {
	var d draws
	d.pcg.Seed(uint64(k), uint64(n))
	return d
}

// phase is a random offset into a period, which keeps players from doing things in unison.
func (k key) phase(period time.Duration) time.Duration {
	return time.Duration(uint64(k.child(phaseStream)) % uint64(period))
}

// draws is a random stream held by value: 16 bytes per player.
type draws struct{ pcg rand.PCG }

func (d *draws) unit() float64 { return float64(d.pcg.Uint64()>>11) / (1 << 53) }

func (d *draws) below(n int) int { return int(d.unit() * float64(n)) }

func (d *draws) direction() geom.Point {
	sin, cos := math.Sincos(2 * math.Pi * d.unit())
	return geom.Point{X: cos, Y: sin}
}

func (d *draws) inDisc(radius float64) geom.Point {
	return d.direction().Scale(radius * math.Sqrt(d.unit()))
}
