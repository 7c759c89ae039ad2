package mobility

import "github.com/quon/quon/geom"

// withLength returns v stretched to a length. The zero vector stays zero.
func withLength(v geom.Point, length float64) geom.Point {
	if l := v.Len(); l > 0 {
		return v.Scale(length / l)
	}
	return v
}

// between keeps rounding from pushing p out of the box of a and b, and so out of the world.
func between(p, a, b geom.Point) geom.Point {
	if (p.X-a.X)*(p.X-b.X) <= 0 && (p.Y-a.Y)*(p.Y-b.Y) <= 0 {
		return p
	}
	return geom.Point{X: min(max(p.X, min(a.X, b.X)), max(a.X, b.X)), Y: min(max(p.Y, min(a.Y, b.Y)), max(a.Y, b.Y))}
}
