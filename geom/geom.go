// Package geom holds the plane geometry that every other package shares.
// Lengths are metres and speeds are metres per second.
package geom

import (
	"math"
	"time"
)

// Point is a position, or a vector between two positions.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Scale returns p stretched by k.
func (p Point) Scale(k float64) Point { return Point{p.X * k, p.Y * k} }

// Dot returns the scalar product of p and q.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

// Len returns the length of p.
func (p Point) Len() float64 { return math.Sqrt(p.Dot(p)) }

// Dist returns the distance between p and q.
func (p Point) Dist(q Point) float64 { return p.Sub(q).Len() }

// Dist2 returns the squared distance between p and q, which is cheaper to compare.
func (p Point) Dist2(q Point) float64 { d := p.Sub(q); return d.Dot(d) }

// Inside reports whether both coordinates lie from 0 to size, inclusive. NaN lies nowhere.
func (p Point) Inside(size float64) bool { return p.X >= 0 && p.X <= size && p.Y >= 0 && p.Y <= size }

// Clamp returns the point of the square from 0 to size that is nearest to p.
func (p Point) Clamp(size float64) Point {
	if p.Inside(size) {
		return p
	}
	return Point{min(max(p.X, 0), size), min(max(p.Y, 0), size)}
}

// Motion is a position and the velocity at that position.
type Motion struct {
	Pos, Vel Point
}

// After returns the motion once d has passed at constant velocity.
func (m Motion) After(d time.Duration) Motion {
	return Motion{m.Pos.Add(m.Vel.Scale(float64(d) * 1e-9)), m.Vel}
}
