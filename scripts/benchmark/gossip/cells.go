package gossip

import (
	"math"
	"strconv"

	"github.com/quon/quon/geom"
)

type cell struct{ x, y int }

func (c cell) topic() string { return strconv.Itoa(c.x) + "," + strconv.Itoa(c.y) }

// block is a rectangle of cells, from first to last inclusive.
type block struct {
	first, last cell
	side        float64
}

func (e *engine) cellAt(p geom.Point) cell {
	p = p.Clamp(e.Overlay.World)
	return cell{int(p.X / e.Cell), int(p.Y / e.Cell)}
}

// cellsAround returns the cells of the world that a square touches, which reaches so far each way from p.
func (e *engine) cellsAround(p geom.Point, reach float64) block {
	corner := geom.Point{X: reach, Y: reach}
	return block{e.cellAt(p.Sub(corner)), e.cellAt(p.Add(corner)), e.Cell}
}

func (e *engine) distanceToCell(p geom.Point, c cell) float64 { return block{c, c, e.Cell}.distance(p) }

// distance is 0 inside the block.
func (b block) distance(p geom.Point) float64 {
	gap := func(at float64, first, last int) float64 {
		return max(float64(first)*b.side-at, 0, at-float64(last+1)*b.side)
	}
	return math.Hypot(gap(p.X, b.first.x, b.last.x), gap(p.Y, b.first.y, b.last.y))
}
