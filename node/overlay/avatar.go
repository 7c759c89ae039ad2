package overlay

import (
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

const (
	// courseSmoothing is the time over which small swerves are averaged out of the velocity that others
	// predict with: a player that jostles in a group holds its course far better than its heading.
	courseSmoothing = 1500 * time.Millisecond
	// sharpTurn is the change of velocity, as a share of speed, that sets a new course at once.
	sharpTurn = 0.4
)

// avatar is the player's own movement.
type avatar struct {
	motion geom.Motion
	at     time.Duration
	// course is the velocity that others are told; age is how long it has been averaged.
	course geom.Point
	age    time.Duration
	placed bool
	// moved is the last time that the player was anywhere else.
	moved time.Duration
}

// Move sets the player's position and velocity. A jump of more than half the AoI radius is a teleport.
func (o *Overlay) Move(now time.Duration, m geom.Motion) error {
	if err := checkMotion(m, o.world); err != nil {
		return err
	}
	o.now = now
	a := &o.self
	jump, elapsed := m.Pos.Dist(o.here()), now-a.at
	turned := m.Vel.Dist2(a.course) > sharpTurn*sharpTurn*m.Vel.Dot(m.Vel)
	if turned {
		a.course, a.age = m.Vel, 0
		o.timing.turned = o.predicts
	} else if elapsed > 0 {
		a.age = min(a.age+elapsed, courseSmoothing)
		a.course = a.course.Add(m.Vel.Sub(a.course).Scale(float64(elapsed) / float64(a.age+elapsed)))
	}
	if m.Pos != a.motion.Pos {
		a.moved = now
	}
	a.motion, a.at, a.placed = m, now, true
	if o.world == 0 {
		return nil
	}
	teleported := jump > o.aoi/2
	if teleported {
		o.classify()
		o.startSeeking()
	}
	if o.predicts && (turned || teleported) {
		o.sendCorrections()
		o.reviewHints()
	}
	return nil
}

// Motion returns the player's own position and velocity at a time.
func (o *Overlay) Motion(at time.Duration) geom.Motion {
	m := o.self.motion.After(at - o.self.at)
	if o.world > 0 {
		m.Pos = m.Pos.Clamp(o.world)
	}
	return m
}

func (o *Overlay) here() geom.Point { return o.Motion(o.now).Pos }

// heading is the player's motion as others should predict it.
func (o *Overlay) heading() geom.Motion {
	if !o.predicts {
		return geom.Motion{Pos: o.here()}
	}
	return geom.Motion{Pos: o.here(), Vel: o.self.course}
}

func (o *Overlay) state() wire.State { return wire.State{Motion: o.heading(), Reach: o.crowd.reach} }

// stopAtWalls halts a player that was given a velocity and then left alone.
func (o *Overlay) stopAtWalls() {
	a := &o.self
	if o.world == 0 || o.now-a.at < 2*StepInterval {
		return
	}
	m := o.Motion(o.now)
	if !a.motion.After(o.now - a.at).Pos.Inside(o.world) {
		a.motion, a.at = geom.Motion{Pos: m.Pos}, o.now
	}
	a.course = a.motion.Vel
}
