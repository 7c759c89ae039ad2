package overlay

import (
	"cmp"
	"slices"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

const (
	// maxContacts decides how large a crash the mesh outlives: a survivor is cut off if all of its contacts are dead
	// and no other survivor knows it. After 95% have crashed, a full cache is all dead for one survivor in 700.
	maxContacts = 128
	// listedContacts is the most that are sent, saved or shown at once.
	listedContacts = 48
	// gossipEvery is how often one contact rides along to some neighbour.
	gossipEvery = 5 * time.Second
	// sharedContacts is how many a first hop gives a seeker.
	sharedContacts = 8
	// welcomeContacts is about how many a joiner gets from all its new neighbours together. Many are the same.
	welcomeContacts = 256
)

// contact is a player somewhere in the world.
type contact struct {
	// motion held at the time heard.
	motion geom.Motion
	heard  time.Duration
	id     wire.ID
	// source is the peer that reported addr, and zero for a saved contact.
	addr   wire.Addr
	source wire.ID
	// untested is set from a mass failure until the contact is linked or forgotten.
	untested bool
}

// set takes an entry that was true at a time.
func (c *contact) set(e wire.Entry, source wire.ID, at time.Duration) {
	*c = contact{motion: e.Motion.After(-e.Age), heard: at - e.Age, id: e.ID, addr: append(c.addr[:0], e.Addr...), source: source}
}

// contacts is the paper's position cache: a bounded sample of the mesh, for shortcuts and for finding islands.
type contacts struct {
	all        []contact
	nextGossip time.Duration
}

func (cs *contacts) add(o *Overlay, e wire.Entry, source wire.ID, at time.Duration) {
	if e.ID == o.config.ID || len(e.Addr) == 0 {
		return
	}
	for i := range cs.all {
		if c := &cs.all[i]; c.id.Key() == e.ID.Key() {
			if at-e.Age >= c.heard {
				untested := c.untested && source != e.ID
				c.set(e, source, at)
				c.untested = untested
			}
			return
		}
	}
	if len(cs.all) < maxContacts {
		cs.all = append(cs.all, contact{})
		cs.all[len(cs.all)-1].set(e, source, at)
		return
	}
	// Of two at random, the one nearer home or longer silent goes: neighbours are known anyway.
	a, b := &cs.all[o.rng.IntN(maxContacts)], &cs.all[o.rng.IntN(maxContacts)]
	if o.worth(b) < o.worth(a) {
		a = b
	}
	a.set(e, source, at)
}

func (o *Overlay) worth(c *contact) float64 {
	pos, doubt := o.locate(c)
	return pos.Dist(o.here()) - doubt
}

// locate predicts where a contact is, and how far off that may be. A course is taken to last about as
// long as crossing half the world.
func (o *Overlay) locate(c *contact) (pos geom.Point, doubt float64) {
	age := o.now - c.heard
	travel := seconds(age) * max(c.motion.Vel.Len(), o.aoi/50)
	if !o.predicts {
		return c.motion.Pos, seconds(age) * o.timing.pace(o.aoi)
	}
	return c.motion.After(age).Pos.Clamp(o.world), travel * min(2*travel/o.world, 1)
}

func (cs *contacts) forget(id wire.ID) {
	cs.all = slices.DeleteFunc(cs.all, func(c contact) bool { return c.id == id })
}

func (cs *contacts) markUntested() {
	for i := range cs.all {
		cs.all[i].untested = true
	}
}

func (cs *contacts) isUntested(id wire.ID) bool {
	return slices.ContainsFunc(cs.all, func(c contact) bool { return c.untested && c.id == id })
}

// isFree reports whether a contact is neither linked nor already being tried.
func (o *Overlay) isFree(c *contact) bool {
	p := o.peers[c.id]
	return p == nil || (p.conn == nil && !p.dialing && !p.departed)
}

// seekThroughContact starts a Seek at a contact that is not a neighbour, if there is one.
func (o *Overlay) seekThroughContact(goal wire.Goal) bool {
	c := o.pickContact()
	if c != nil {
		o.seekThrough(o.peerAt(c), goal)
	}
	return c != nil
}

// pickContact chooses at random, but an untested one first: those learned since a mass failure are mostly of
// this player's own island.
func (o *Overlay) pickContact() (picked *contact) {
	all := o.contacts.all
	for i, first := 0, o.rng.IntN(maxContacts); i < len(all); i++ {
		switch c := &all[(first+i)%len(all)]; {
		case !o.isFree(c):
		case c.untested:
			return c
		case picked == nil:
			picked = c
		}
	}
	return picked
}

// peerAt returns a peer that can be dialled at a contact's address.
func (o *Overlay) peerAt(c *contact) *peer {
	p := o.peerFor(c.id)
	if len(p.addr) == 0 {
		p.setAddr(c.addr, c.source)
	}
	return p
}

func (o *Overlay) rememberPeer(p *peer) { o.contacts.add(o, o.entryOf(p), p.id, o.now) }

// rememberHint keeps an expired hint only where there is room, since its player is nearby and so no shortcut.
func (o *Overlay) rememberHint(p *peer) {
	if p.located && !p.departed && len(o.contacts.all) < maxContacts {
		o.contacts.add(o, o.entryOf(p), p.source, o.now)
	}
}

func (o *Overlay) receiveContacts(from *peer, entries []wire.Entry, latency time.Duration) {
	for _, e := range entries[:min(len(entries), listedContacts)] {
		if p := o.peers[e.ID]; o.inWorld(e.Motion.Pos) && (p == nil || !p.departed) {
			o.contacts.add(o, e, from.id, o.now-latency)
		}
	}
}

func (o *Overlay) addGossip(p *peer, room int) {
	fit := room / (entryRoom + wire.MaxAddr)
	switch {
	case fit <= 0 || o.out.Has(wire.HasContacts):
	case o.out.Has(wire.HasHello) && p.flags&(wire.Arriving|wire.Seeking) == wire.Arriving && o.crowd.affords(1):
		// Gossip would take many minutes to fill a joiner's cache. It has about as many neighbours as this player.
		o.addContacts(p, min(welcomeContacts/len(o.linked), listedContacts, fit))
	case o.now >= o.contacts.nextGossip:
		o.contacts.nextGossip = o.now + o.about(gossipEvery)
		o.addContacts(p, 1)
	}
}

func (o *Overlay) shareContacts(p *peer) { o.addContacts(p, sharedContacts) }

func (o *Overlay) addContacts(p *peer, n int) {
	all := o.contacts.all
	for i, first := 0, o.rng.IntN(maxContacts); i < min(n, len(all)); i++ {
		c := &all[(first+i)%len(all)]
		state := wire.State{Motion: c.motion.After(o.now - c.heard), Reach: wire.Unlimited}
		if e := o.entryFor(p, wire.Entry{ID: c.id, State: state, Age: o.now - c.heard, Addr: c.addr}); len(e.Addr) > 0 && c.id != p.id {
			o.out.Parts |= wire.HasContacts
			o.out.Contacts = append(o.out.Contacts, e)
		}
	}
}

// Contacts lists the remembered players that were heard of last, for a driver to save or an observer to crawl.
func (o *Overlay) Contacts() []wire.SnapshotPeer {
	latest := slices.Clone(o.contacts.all)
	slices.SortStableFunc(latest, func(a, b contact) int { return cmp.Compare(b.heard, a.heard) })
	list := make([]wire.SnapshotPeer, min(len(latest), listedContacts))
	for i, c := range latest[:len(list)] {
		list[i] = wire.SnapshotPeer{ID: c.id, Addr: slices.Clone(c.addr)}
	}
	return list
}

// Remember adds a saved contact, as a way back into the mesh when no join address answers.
func (o *Overlay) Remember(id wire.ID, addr wire.Addr) {
	o.contacts.add(o, wire.Entry{ID: id, Addr: addr, Age: wire.MaxAge}, wire.ID{}, o.now)
	if id != o.config.ID && len(o.join.saved) < listedContacts {
		o.join.saved = append(o.join.saved, contact{id: id, addr: slices.Clone(addr)})
	}
}
