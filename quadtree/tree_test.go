package quadtree_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/quadtree"
)

// layouts include the ones that break naive trees: coincident, collinear and barely distinct points.
var layouts = map[string]func(*rand.Rand) geom.Point{
	"uniform":   func(r *rand.Rand) geom.Point { return geom.Point{X: r.Float64() * 100, Y: r.Float64() * 100} },
	"grid":      func(r *rand.Rand) geom.Point { return geom.Point{X: float64(r.IntN(6)), Y: float64(r.IntN(6))} },
	"one point": func(*rand.Rand) geom.Point { return geom.Point{X: 7, Y: 7} },
	"one line":  func(r *rand.Rand) geom.Point { return geom.Point{X: float64(r.IntN(100)), Y: 3} },
	"adjacent":  func(r *rand.Rand) geom.Point { return geom.Point{X: math.Nextafter(1, float64(r.IntN(2)+1)), Y: 1} },
	"spiral": func(r *rand.Rand) geom.Point {
		return geom.Point{X: math.Ldexp(1, -r.IntN(200)), Y: math.Ldexp(1, -r.IntN(200))}
	},
}

func TestQueriesAgreeWithBruteForce(t *testing.T) {
	for name, draw := range layouts {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			var tree quadtree.Tree[int]
			for _, n := range []int{0, 1, 17, 400, 60} {
				tree.Reset()
				var points []geom.Point
				for i := range n {
					points = append(points, draw(rng))
					tree.Insert(points[i], i)
				}
				for range 50 {
					compare(t, &tree, points, draw(rng), float64(rng.IntN(30)))
				}
			}
		})
	}
}

func compare(t *testing.T, tree *quadtree.Tree[int], points []geom.Point, centre geom.Point, radius float64) {
	t.Helper()
	var inRange, found []int
	// The fifth entry is the nearest of all.
	nearest := [5]int{-1, -1, -1, -1, -1}
	for i, p := range points {
		if p.Dist2(centre) <= radius*radius {
			inRange = append(inRange, i)
		}
		for _, k := range []int{int(quadtree.QuadrantOf(centre, p)), 4} {
			if nearest[k] < 0 || p.Dist2(centre) < points[nearest[k]].Dist2(centre) {
				nearest[k] = i
			}
		}
	}
	for item := range tree.Range(centre, radius) {
		found = append(found, item.Value)
	}
	if slices.Sort(found); !slices.Equal(found, inRange) {
		t.Fatalf("Range(%v, %v) = %v, want %v", centre, radius, found, inRange)
	}
	perQuadrant := tree.NearestPerQuadrant(centre)
	for k, match := range append(perQuadrant[:], tree.Nearest(centre)) {
		if match.Found != (nearest[k] >= 0) || (match.Found && match.Value != nearest[k]) {
			t.Fatalf("search %d around %v found %+v, want item %d", k, centre, match, nearest[k])
		}
	}
}

func TestQuadrantsAreOppositeFromEitherEnd(t *testing.T) {
	for _, p := range []geom.Point{{X: 1}, {X: 1, Y: 1}, {Y: 1}, {X: -1, Y: 1}} {
		there, back := quadtree.QuadrantOf(geom.Point{}, p), quadtree.QuadrantOf(p, geom.Point{})
		if back != (there+2)%4 {
			t.Errorf("%v is in quadrant %d of the origin, which is in its quadrant %d", p, there, back)
		}
	}
}

func ExampleTree_NearestPerQuadrant() {
	var tree quadtree.Tree[string]
	tree.Insert(geom.Point{X: 3, Y: 4}, "near")
	tree.Insert(geom.Point{X: 30, Y: 40}, "far")
	nearest := tree.NearestPerQuadrant(geom.Point{})
	fmt.Println(nearest[quadtree.NorthEast].Value, nearest[quadtree.SouthWest].Found)
	// Output: near false
}
