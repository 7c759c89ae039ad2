package overlay

import (
	"cmp"
	"fmt"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// adoptPatience is how long joiners that have met only each other wait before they take the default world.
const adoptPatience = 3 * time.Second

// World returns the side of the world and the AoI radius. Both are 0 until a joiner has adopted them.
func (o *Overlay) World() (size, aoi float64) { return o.world, o.aoi }

// Refusal says why the last attempt to join failed, if the cause was this player's own settings.
func (o *Overlay) Refusal() error { return o.join.refusal }

// settleWorld takes the given values for whatever the config leaves open.
func (o *Overlay) settleWorld(world, aoi float64) {
	o.world, o.aoi = cmp.Or(o.config.World, world), cmp.Or(o.config.AoI, aoi)
	if !o.self.placed {
		pos := geom.Point{X: o.rng.Float64(), Y: o.rng.Float64()}.Scale(o.world)
		o.self = avatar{motion: geom.Motion{Pos: pos}, at: o.now, placed: true}
	}
}

// agreeOnWorld reports whether a link can be used, and adopts the world from it if need be.
func (o *Overlay) agreeOnWorld(hello wire.Hello) bool {
	if hello.World == 0 {
		if o.world == 0 && o.now-o.join.started >= adoptPatience {
			return o.agreeOnWorld(wire.Hello{World: cmp.Or(o.config.World, DefaultWorld), AoI: cmp.Or(o.config.AoI, DefaultAoI)})
		}
		return o.world != 0
	}
	world, aoi := cmp.Or(o.world, o.config.World, hello.World), cmp.Or(o.aoi, o.config.AoI, hello.AoI)
	var err error
	switch {
	case world != hello.World:
		err = fmt.Errorf("wrong world: the mesh's is %v m wide, this node's %v m", hello.World, world)
	case aoi != hello.AoI:
		err = fmt.Errorf("wrong AoI: the mesh's radius is %v m, this node's %v m", hello.AoI, aoi)
	case o.world == 0 && o.self.placed:
		err = checkMotion(o.self.motion, world)
	}
	if err != nil {
		o.stats.Refused++
		if !o.join.answered {
			o.join.refusal = err
		}
		return false
	}
	o.join.refusal = nil
	o.settleWorld(world, aoi)
	return true
}

// checkMotion refuses what cannot be a position and velocity. A world of 0 is one not yet known.
func checkMotion(m geom.Motion, world float64) error {
	world = cmp.Or(world, wire.MaxWorld)
	if !m.Pos.Inside(world) {
		return fmt.Errorf("position %v,%v is outside the world, which runs from 0 to %v", m.Pos.X, m.Pos.Y, world)
	}
	if !m.Vel.Add(geom.Point{X: wire.MaxSpeed, Y: wire.MaxSpeed}).Inside(2 * wire.MaxSpeed) {
		return fmt.Errorf("velocity %v,%v is not within %d m/s on each axis", m.Vel.X, m.Vel.Y, wire.MaxSpeed)
	}
	return nil
}

// inWorld allows for the rounding of a position to single precision.
func (o *Overlay) inWorld(p geom.Point) bool { return p.Inside(o.world * (1 + 1e-6)) }
