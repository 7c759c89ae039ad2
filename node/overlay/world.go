package overlay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// adoptPatience is how long joiners that have met only each other wait before they take the default world.
const adoptPatience = 3 * time.Second

// World returns the side of the world and the AoI radius. Both are 0 until a joiner has adopted them.
func (o *Overlay) World() (size, aoi float64) { return o.world, o.aoi }

// Refusal says why a link that has just ended could not be used, if the peer's world does not suit this player.
func (o *Overlay) Refusal(id wire.ID) error {
	if p := o.peers[id]; p != nil {
		return p.refusal
	}
	return nil
}

// settleWorld takes the given values for whatever the config leaves open.
func (o *Overlay) settleWorld(world, aoi float64) {
	o.world, o.aoi = cmp.Or(o.config.World, world), cmp.Or(o.config.AoI, aoi)
	if !o.self.placed {
		pos := geom.Point{X: o.rng.Float64(), Y: o.rng.Float64()}.Scale(o.world)
		o.self = avatar{motion: geom.Motion{Pos: pos}, at: o.now, placed: true}
	}
}

// agreeOnWorld reports whether a link can be used, and adopts the world from it if need be. Only a link that this
// player dialled can bring the world: until it has one, it dials nobody but join addresses and saved contacts.
func (o *Overlay) agreeOnWorld(c *Conn, hello wire.Hello) bool {
	c.peer.refusal = nil
	switch {
	case o.world == 0 && !c.link.Dialed():
		o.tellWait(c)
		return false
	case o.world == 0 && hello.World == 0:
		return o.waitFor(c.peer)
	case hello.World == 0:
		return true
	}
	if c.peer.refusal = o.checkWorld(hello); c.peer.refusal != nil {
		o.stats.Refused++
		return false
	}
	o.settleWorld(hello.World, hello.AoI)
	return true
}

func (o *Overlay) checkWorld(hello wire.Hello) error {
	world := cmp.Or(o.world, o.config.World, hello.World)
	aoi := cmp.Or(o.aoi, o.config.AoI, hello.AoI)
	switch {
	case world != hello.World:
		return fmt.Errorf("wrong world: the mesh's is %v m wide, this node's %v m", hello.World, world)
	case aoi != hello.AoI:
		return fmt.Errorf("wrong AoI: the mesh's radius is %v m, this node's %v m", hello.AoI, aoi)
	case o.world == 0 && o.self.placed:
		return checkMotion(o.self.motion, world)
	}
	return nil
}

// tellWait adds whom this player waits for to the hello that turns a caller away.
func (o *Overlay) tellWait(c *Conn) {
	if !c.helloSent {
		o.out.Parts |= wire.HasContacts
		o.out.Contacts = append(o.out.Contacts, o.join.waitsFor...)
	}
}

// waitFor takes the hello of a join address that has no world either, and reports whether this player has one now.
// That player may be waiting for a seed, whose world it will be. Only where the wait leads back to this player is
// there nobody else to decide.
func (o *Overlay) waitFor(p *peer) bool {
	j := &o.join
	j.seedsFailed = true
	j.waitsFor = append(j.waitsFor[:0], wire.Entry{ID: p.id})
	if o.in.Has(wire.HasContacts) {
		for _, e := range o.in.Contacts[:min(len(o.in.Contacts), wire.MaxEntries-1)] {
			j.waitsFor = append(j.waitsFor, wire.Entry{ID: e.ID})
		}
	}
	circular := slices.ContainsFunc(j.waitsFor, func(e wire.Entry) bool { return e.ID == o.config.ID })
	if !circular || o.now-j.started < adoptPatience {
		return false
	}
	p.refusal = o.checkWorld(wire.Hello{World: cmp.Or(o.config.World, DefaultWorld), AoI: cmp.Or(o.config.AoI, DefaultAoI)})
	if p.refusal != nil {
		return false
	}
	o.settleWorld(DefaultWorld, DefaultAoI)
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
