package overlay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// agreement makes sure that linked players have one world, and adopts the mesh's for a joiner that has none.
type agreement struct {
	*env
	avatar *avatar
	join   *join

	// waitsFor lists a join address that has no world yet, then the one that it waits for, and so on.
	waitsFor []wire.Entry
}

// settle takes the given values for whatever the config leaves open.
func (a *agreement) settle(world, aoi float64) {
	a.world = cmp.Or(a.config.World, world)
	a.aoi = cmp.Or(a.config.AoI, aoi)
	if !a.avatar.hasPosition {
		a.avatar.standAt(geom.Point{X: a.rng.Float64(), Y: a.rng.Float64()}.Scale(a.world))
	}
}

// accept reports whether a link can be used, given its first message. Only a link that this player dialled can bring
// the world: until it has one, it dials nobody but join addresses and saved contacts.
func (a *agreement) accept(c *conn, m *wire.Message) bool {
	p := c.peer
	p.refusal = nil
	switch {
	case a.world == 0 && !c.link.Dialed():
		return false
	case a.world == 0 && m.Hello.World == 0:
		return a.waitFor(p, m.Contacts)
	case m.Hello.World == 0:
		return true
	}
	if p.refusal = a.check(m.Hello.World, m.Hello.AoI); p.refusal != nil {
		a.stats.Refused++
		return false
	}
	a.settle(m.Hello.World, m.Hello.AoI)
	return true
}

// refusal is the message that turns a caller away. Its hello says what differs, or it says whom this player waits for.
func (a *agreement) refusal() wire.Message {
	if a.world > 0 {
		return wire.Message{}
	}
	return wire.Message{Parts: wire.HasContacts, Contacts: a.waitsFor}
}

func (a *agreement) check(world, aoi float64) error {
	ownWorld := cmp.Or(a.world, a.config.World, world)
	ownAoI := cmp.Or(a.aoi, a.config.AoI, aoi)
	switch {
	case ownWorld != world:
		return fmt.Errorf("wrong world: the mesh's is %v m wide, this node's %v m", world, ownWorld)
	case ownAoI != aoi:
		return fmt.Errorf("wrong AoI: the mesh's radius is %v m, this node's %v m", aoi, ownAoI)
	case a.world == 0 && a.avatar.hasPosition:
		return protocol.CheckMotion(a.avatar.motion, world)
	}
	return nil
}

// waitFor takes a join address that has no world either, and reports whether this player has one now. That player may
// be waiting for a seed, whose world it will be. Only where the wait leads back to this player is there nobody else
// to decide.
func (a *agreement) waitFor(p *peer, itsWaits []wire.Entry) bool {
	a.join.noteSeedsFailed()
	a.waitsFor = append(a.waitsFor[:0], wire.Entry{ID: p.id})
	for _, e := range itsWaits[:min(len(itsWaits), wire.MaxEntries-1)] {
		a.waitsFor = append(a.waitsFor, wire.Entry{ID: e.ID})
	}
	circular := slices.ContainsFunc(a.waitsFor, func(e wire.Entry) bool { return e.ID == a.config.ID })
	if !circular || a.now-a.join.started < a.AdoptPatience {
		return false
	}
	p.refusal = a.check(cmp.Or(a.config.World, protocol.DefaultWorld), cmp.Or(a.config.AoI, protocol.DefaultAoI))
	if p.refusal != nil {
		return false
	}
	a.settle(protocol.DefaultWorld, protocol.DefaultAoI)
	return true
}
