package quadtree

import (
	"iter"
	"math"

	"github.com/quon/quon/geom"
)

// Quadrant is a quarter of the plane around a point. Each owns the half-axis that it starts from,
// going anticlockwise, so b is in a's quadrant q exactly when a is in b's opposite one.
type Quadrant uint8

// The four quadrants, with y pointing north. The centre itself belongs to NorthEast.
const (
	NorthEast Quadrant = iota
	NorthWest
	SouthWest
	SouthEast
)

// QuadrantOf returns the quadrant around centre that holds p.
func QuadrantOf(centre, p geom.Point) Quadrant {
	switch {
	case p.X <= centre.X && p.Y > centre.Y:
		return NorthWest
	case p.X < centre.X && p.Y <= centre.Y:
		return SouthWest
	case p.X >= centre.X && p.Y < centre.Y:
		return SouthEast
	}
	return NorthEast
}

// Match is the result of a search for the nearest item. Among equals the first inserted wins.
type Match[T any] struct {
	Item[T]
	Found bool
	dist2 float64
	order int32
}

// Range yields every item within radius of centre, inclusive, in no particular order.
func (t *Tree[T]) Range(centre geom.Point, radius float64) iter.Seq[Item[T]] {
	return func(yield func(Item[T]) bool) {
		t.build()
		t.visitRange(0, centre, radius*radius, yield)
	}
}

func (t *Tree[T]) visitRange(index int32, centre geom.Point, radius2 float64, yield func(Item[T]) bool) bool {
	c := &t.cells[index]
	if c.dist2(centre) > radius2 {
		return true
	}
	if c.children == 0 {
		for i := c.from; i < c.to; i++ {
			if e := &t.items[i]; e.Pos.Dist2(centre) <= radius2 && !yield(e.Item) {
				return false
			}
		}
		return true
	}
	for i := range int32(4) {
		if !t.visitRange(c.children+i, centre, radius2, yield) {
			return false
		}
	}
	return true
}

// Nearest returns the item nearest to p.
func (t *Tree[T]) Nearest(p geom.Point) Match[T] {
	var best Match[T]
	for _, m := range t.NearestPerQuadrant(p) {
		if m.Found && (!best.Found || best.beatenBy(m.dist2, m.order)) {
			best = m
		}
	}
	return best
}

// NearestPerQuadrant returns the item nearest to p in each of its quadrants, indexed by Quadrant.
func (t *Tree[T]) NearestPerQuadrant(p geom.Point) (best [4]Match[T]) {
	t.build()
	for q := range best {
		best[q].dist2 = math.Inf(1)
	}
	t.visitNearest(0, p, &best)
	return best
}

func (m *Match[T]) beatenBy(dist2 float64, order int32) bool {
	return dist2 < m.dist2 || (dist2 == m.dist2 && order < m.order)
}

func (t *Tree[T]) visitNearest(index int32, p geom.Point, best *[4]Match[T]) {
	c := &t.cells[index]
	d := c.dist2(p)
	north, south, east, west := c.high.Y >= p.Y, c.low.Y <= p.Y, c.high.X >= p.X, c.low.X <= p.X
	mayImprove := (north && east && d <= best[NorthEast].dist2) || (north && west && d <= best[NorthWest].dist2) ||
		(south && west && d <= best[SouthWest].dist2) || (south && east && d <= best[SouthEast].dist2)
	if !mayImprove {
		return
	}
	if c.children == 0 {
		for i := c.from; i < c.to; i++ {
			e := &t.items[i]
			if m, d := &best[QuadrantOf(p, e.Pos)], e.Pos.Dist2(p); m.beatenBy(d, e.order) {
				*m = Match[T]{e.Item, true, d, e.order}
			}
		}
		return
	}
	// The child on p's side goes first, because what it holds prunes the others.
	centre, near := c.low.Add(c.high).Scale(0.5), int32(0)
	if p.X >= centre.X {
		near |= 2
	}
	if p.Y >= centre.Y {
		near |= 1
	}
	for i := range int32(4) {
		t.visitNearest(c.children+(near^i), p, best)
	}
}
