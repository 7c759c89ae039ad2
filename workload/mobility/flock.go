package mobility

import (
	"math"
	"sync"
	"time"

	"github.com/quon/quon/geom"
)

const (
	// checkpointSteps is five minutes: the most that a new process simulates to find its group.
	checkpointSteps = 1800
	// guidePace is the share of full speed that a jostling group can always keep up.
	guidePace = 0.985
	// keptSteps lets members ask for times a few seconds apart without the group being simulated again.
	keptSteps = 16
)

// flock simulates one whole group, for whichever of its members live in this process.
//
// Jostling is chaotic, so a position follows only from all the steps before it. To bound those, the group stands in a
// known formation around a random waypoint walk, the guide, at every checkpoint. Between checkpoints it visits the
// guide's waypoints on its own; in the last seconds before one, each member heads for its place.
type flock struct {
	world, stride float64
	phase         time.Duration
	formation     []geom.Point

	mu      sync.Mutex
	guide   *waypointWalk // its current leg ends at the group's waypoint
	jostler jostler
	places  []geom.Point // at the next checkpoint
	// frames is a ring of everyone's positions after the steps from oldest to newest.
	frames         []geom.Point
	oldest, newest int64
}

func newFlock(k key, size int, world, speed float64) *flock {
	f := &flock{
		world: world, stride: speed * stepTime.Seconds(), phase: k.child(startStream).phase(checkpointSteps * stepTime),
		guide: newWaypoints(k, world, speed*guidePace), jostler: newJostler(size),
		formation: make([]geom.Point, size), places: make([]geom.Point, size), frames: make([]geom.Point, keptSteps*size),
		oldest: math.MaxInt64,
	}
	d := k.draws(sharedStream)
	for i := range f.formation {
		f.formation[i] = d.inDisc(formationRadius(size))
	}
	return f
}

// formationRadius gives about the spacing that jostling settles at.
func formationRadius(size int) float64 { return 0.8 + 0.7*math.Sqrt(float64(size)) }

// stepOf returns where a member is when a step begins and when it ends.
func (f *flock) stepOf(index int, step int64) (from, to geom.Point) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if checkpoint := step - step%checkpointSteps; step < f.oldest || checkpoint > f.newest+keptSteps {
		f.oldest, f.newest = checkpoint, checkpoint
		f.formUp(f.frame(checkpoint), checkpoint)
	}
	for f.newest <= step {
		f.advance()
	}
	return f.frame(step)[index], f.frame(step + 1)[index]
}

func (f *flock) frame(step int64) []geom.Point {
	size := len(f.formation)
	return f.frames[int(step%keptSteps)*size:][:size]
}

// formUp writes the members' places at a checkpoint, and leaves the guide there.
func (f *flock) formUp(places []geom.Point, checkpoint int64) geom.Motion {
	guide := f.guide.At(time.Duration(checkpoint) * stepTime)
	for i, offset := range f.formation {
		places[i] = guide.Pos.Add(offset).Clamp(f.world)
	}
	return guide
}

func (f *flock) advance() {
	now, next := f.frame(f.newest), f.frame(f.newest+1)
	done := f.newest % checkpointSteps
	if done == 0 {
		f.formUp(f.places, f.newest+checkpointSteps)
		heading := withLength(f.formUp(now, f.newest).Vel, 1)
		for i := range now {
			f.jostler.headings[i] = heading
		}
	}
	for _, p := range now {
		if p.Dist2(f.guide.to) <= f.stride*f.stride {
			f.guide.turn()
			break
		}
	}
	f.jostler.steer(now, f.guide.to)
	for i, p := range now {
		next[i] = f.keepInReach(p, f.jostler.headings[i], f.places[i], checkpointSteps-done-1).Clamp(f.world)
	}
	f.newest++
	f.oldest = max(f.oldest, f.newest-keptSteps+1)
}

// keepInReach takes a full stride along heading, or as near to it as lets the steps that are left end on place.
func (f *flock) keepInReach(from, heading, place geom.Point, left int64) geom.Point {
	wanted, reach := from.Add(heading.Scale(f.stride)), float64(left)*f.stride
	if left == 0 {
		return place
	}
	// The last step must be a full stride too, so the one before it cannot end any nearer.
	if left > 1 && wanted.Dist2(place) <= reach*reach {
		return wanted
	}
	dist := from.Dist(place)
	if dist == 0 {
		return wanted
	}
	ahead := place.Sub(from).Scale(1 / dist)
	aside := geom.Point{X: -ahead.Y, Y: ahead.X}
	forward := min(f.stride, (dist*dist+f.stride*f.stride-reach*reach)/(2*dist))
	sideways := math.Sqrt(max(0, f.stride*f.stride-forward*forward))
	return from.Add(ahead.Scale(forward)).Add(aside.Scale(math.Copysign(sideways, heading.Dot(aside))))
}

// member is one player of a flock. It keeps its current step, so most calls take no lock.
type member struct {
	flock    *flock
	index    int
	step     int64
	from, to geom.Point
}

func (m *member) At(t time.Duration) geom.Motion {
	t = max(t, 0) + m.flock.phase
	if step := int64(t / stepTime); step != m.step {
		m.step = step
		m.from, m.to = m.flock.stepOf(m.index, step)
	}
	now := geom.Motion{Pos: m.from, Vel: m.to.Sub(m.from).Scale(float64(time.Second) / float64(stepTime))}.After(t % stepTime)
	now.Pos = now.Pos.Clamp(m.flock.world)
	return now
}
