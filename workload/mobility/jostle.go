package mobility

import (
	"math"
	"time"

	"github.com/quon/quon/geom"
)

// The group movement of the QuON evaluation: members share a waypoint and walk at full speed with no inertia.
// One that has others close by, and not behind it, mixes three directions in these parts.
const (
	stepTime      = time.Second / 6
	personalSpace = 1.58
	towardPart    = 0.25
	alongPart     = 0.1
	awayPart      = 0.05
	// behind is the cosine beyond which another member is out of sight: the rear quarter of the circle. Hiding the
	// whole rear half would make groups easier to predict.
	behind = -math.Sqrt2 / 2
)

// jostler applies that rule to a group. It keeps each member's heading, a unit vector, from step to step.
type jostler struct {
	headings []geom.Point
	// along and away sum, for each member, the headings of those in its way and the vectors from them.
	along, away []geom.Point
}

func newJostler(size int) jostler {
	return jostler{make([]geom.Point, size), make([]geom.Point, size), make([]geom.Point, size)}
}

// steer sets the headings for one step of the members at pos.
func (j *jostler) steer(pos []geom.Point, waypoint geom.Point) {
	clear(j.along)
	clear(j.away)
	for a, p := range pos {
		for b, q := range pos[:a] {
			if gap := q.Sub(p); gap.Dot(gap) < personalSpace*personalSpace {
				j.notice(a, b, gap)
				j.notice(b, a, gap.Scale(-1))
			}
		}
	}
	for i, p := range pos {
		heading := withLength(waypoint.Sub(p), 1)
		if j.along[i] != (geom.Point{}) {
			mix := heading.Scale(towardPart).Add(withLength(j.along[i], alongPart)).Add(withLength(j.away[i], awayPart))
			heading = withLength(mix, 1)
		}
		if heading != (geom.Point{}) {
			j.headings[i] = heading
		}
	}
}

func (j *jostler) notice(self, other int, toOther geom.Point) {
	if toOther.Dot(j.headings[self]) >= behind*toOther.Len() {
		j.along[self] = j.along[self].Add(j.headings[other])
		j.away[self] = j.away[self].Sub(toOther)
	}
}
