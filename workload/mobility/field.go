// Package mobility moves players through a square world.
//
// A player's motion is a pure function of the spec, the seed, its slot and the time. Processes that share
// those agree on it without talking, and any time can be reached at once, even decades after the epoch.
package mobility

import (
	"cmp"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/quon/quon/geom"
)

// Mover is one player's movement. It is used by one goroutine at a time.
type Mover interface {
	// At returns the position, always inside the world, and the true velocity. A jump is a teleport.
	// It is fastest when t never decreases.
	At(t time.Duration) geom.Motion
}

// Field hands out the movers of one world. It and its movers may be used from different goroutines.
type Field struct {
	spec      Spec
	world     float64
	seed      key
	hotspots  *hotspots
	recording *recording

	mu     sync.Mutex
	flocks map[int]*flock
}

// NewField checks the spec and reads its file, if any. Replay ignores world and takes its own from the data.
func NewField(s Spec, world float64, seed uint64) (*Field, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s.Model = s.ModelName()
	f := &Field{spec: s, world: world, seed: key(seed), flocks: map[int]*flock{}}
	if s.Model == Replay {
		var err error
		if f.recording, err = readRecording(s); err != nil {
			return nil, err
		}
		f.world = f.recording.world
	}
	if !(f.world >= minWorld && f.world <= maxWorld) {
		return nil, fmt.Errorf("world size %v must be from %v to %.0f m", f.world, minWorld, maxWorld)
	}
	if s.Model == Hotspot {
		f.hotspots = newHotspots(f.seed.child(sharedStream), cmp.Or(s.Hotspots, 5), f.radius(world/20), world)
	}
	return f, nil
}

// World returns the side of the square that the movers stay in.
func (f *Field) World() float64 { return f.world }

// Recording says what was read for Replay, and in which units, for the user to check. It is empty for other models.
func (f *Field) Recording() string {
	if f.recording == nil {
		return ""
	}
	return f.recording.description
}

// Mover returns the movement of a slot, counted from 0. With groups of n, slots k*n to k*n+n-1 walk together,
// so a player who replaces another takes over its slot.
func (f *Field) Mover(slot int) Mover {
	if f.recording != nil {
		return f.recording.mover(slot, f.seed)
	}
	if f.spec.Speed == 0 {
		return Still(f.moverAtSpeed(slot, 1).At(0).Pos)
	}
	return f.moverAtSpeed(slot, f.spec.Speed)
}

func (f *Field) moverAtSpeed(slot int, speed float64) Mover {
	own := f.seed.child(int64(slot))
	centre := geom.Point{X: f.world / 2, Y: f.world / 2}
	switch f.spec.Model {
	case None:
		return Still(square(f.world).anchor(own, 0))
	case Spot:
		return Still(centre)
	case Hotspot:
		return newWaypointWalk(f.hotspots, own, speed, blockFor(f.world, speed))
	case Crowd, Gathering:
		area := disc{centre, f.radius(10)}
		crowd := newWaypointWalk(area, own, speed, blockFor(area.radius, speed))
		if f.spec.Model == Crowd {
			return crowd
		}
		return newApproach(square(f.world).anchor(own.child(startStream), 0), crowd, speed)
	case Erratic:
		return newErratic(own, f.world, speed)
	}
	if size := f.spec.GroupSize; size > 1 {
		return &member{flock: f.flock(slot/size, speed), index: slot % size, step: math.MinInt64}
	}
	return newWaypoints(own, f.world, speed)
}

func (f *Field) radius(fallback float64) float64 {
	return min(cmp.Or(f.spec.Radius, fallback), f.world/2)
}

func (f *Field) flock(group int, speed float64) *flock {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.flocks[group] == nil {
		f.flocks[group] = newFlock(f.seed.child(int64(group)), f.spec.GroupSize, f.world, speed)
	}
	return f.flocks[group]
}

// Still is a Mover that stands at one point.
type Still geom.Point

// At implements Mover.
func (s Still) At(time.Duration) geom.Motion { return geom.Motion{Pos: geom.Point(s)} }
