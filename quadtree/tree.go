// Package quadtree indexes points for range, nearest and nearest-per-quadrant queries.
//
// It suits points that all move between queries: Reset, Insert each, query. The tree is built by the
// first query after a change, and reuses its memory, so a steady cycle allocates nothing.
package quadtree

import (
	"math"

	"github.com/quon/quon/geom"
)

const (
	// leafSize is where scanning a cell becomes cheaper than splitting it.
	leafSize = 32
	// maxDepth ends the splitting of points that floating point can barely tell apart.
	maxDepth = 32
)

// Item is a value at a finite position.
type Item[T any] struct {
	Pos   geom.Point
	Value T
}

// Tree is a point quadtree. The zero value is empty. It is not safe for concurrent use, queries included.
type Tree[T any] struct {
	items []entry[T]
	// cells is empty while the tree needs building; cells[0] is the root.
	cells []cell
}

type entry[T any] struct {
	Item[T]
	// order is the rank of insertion. It breaks ties, so that results do not depend on the tree's shape.
	order int32
}

// cell covers items[from:to] with the tightest box around them.
type cell struct {
	low, high geom.Point
	from, to  int32
	// children is the index of the first of four consecutive cells, or 0 in a leaf.
	children int32
}

// Reset empties the tree and keeps its memory.
func (t *Tree[T]) Reset() {
	clear(t.items)
	t.items, t.cells = t.items[:0], t.cells[:0]
}

// Insert adds a value. Any number of values may share a position.
func (t *Tree[T]) Insert(pos geom.Point, value T) {
	t.items = append(t.items, entry[T]{Item[T]{pos, value}, int32(len(t.items))})
	t.cells = t.cells[:0]
}

func (t *Tree[T]) build() {
	if len(t.cells) == 0 {
		t.cells = append(t.cells, cell{to: int32(len(t.items))})
		t.split(0, 0)
	}
}

func (t *Tree[T]) split(index int32, depth int) {
	c := &t.cells[index]
	c.low, c.high = bounds(t.items[c.from:c.to])
	if c.to-c.from <= leafSize || c.low == c.high || depth == maxDepth {
		return
	}
	centre := c.low.Add(c.high).Scale(0.5)
	middle := t.partition(c.from, c.to, centre, false)
	edges := [5]int32{c.from, t.partition(c.from, middle, centre, true), middle, t.partition(middle, c.to, centre, true), c.to}
	first := int32(len(t.cells))
	c.children = first
	for i := range 4 {
		t.cells = append(t.cells, cell{from: edges[i], to: edges[i+1]})
	}
	for i := range int32(4) {
		t.split(first+i, depth+1)
	}
}

// partition moves the items below centre on one axis to the front, and returns where the rest begin.
func (t *Tree[T]) partition(from, to int32, centre geom.Point, byY bool) int32 {
	for i := from; i < to; i++ {
		if p := t.items[i].Pos; (byY && p.Y < centre.Y) || (!byY && p.X < centre.X) {
			t.items[from], t.items[i] = t.items[i], t.items[from]
			from++
		}
	}
	return from
}

func bounds[T any](items []entry[T]) (low, high geom.Point) {
	low, high = geom.Point{X: math.Inf(1), Y: math.Inf(1)}, geom.Point{X: math.Inf(-1), Y: math.Inf(-1)}
	for i := range items {
		p := items[i].Pos
		// Comparisons take a third of the time of min and max, which must handle NaN.
		if p.X < low.X {
			low.X = p.X
		}
		if p.Y < low.Y {
			low.Y = p.Y
		}
		if p.X > high.X {
			high.X = p.X
		}
		if p.Y > high.Y {
			high.Y = p.Y
		}
	}
	return low, high
}

// dist2 is the squared distance from p to the cell's box, infinite for an empty cell.
func (c *cell) dist2(p geom.Point) float64 {
	dx, dy := max(c.low.X-p.X, p.X-c.high.X, 0), max(c.low.Y-p.Y, p.Y-c.high.Y, 0)
	return dx*dx + dy*dy
}
