package overlay

import (
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

func TestAHintThatExpiresBecomesAContact(t *testing.T) {
	m := newMesh(t, Adaptive)
	a, b := m.add(100, 100), m.add(110, 110)
	far := m.invent(geom.Point{X: 900, Y: 900})
	b.forge(a, wire.Message{Parts: wire.HasOffers, Offers: []wire.Entry{far}})
	m.run(defaults.HintLifetime + time.Second)
	if !slices.ContainsFunc(a.Contacts(), func(c wire.SnapshotPeer) bool { return c.ID == far.ID }) {
		t.Error("it was forgotten, though the cache has room")
	}
}

func TestTheContactsListedAreThoseHeardOfLast(t *testing.T) {
	m := newMesh(t, Adaptive)
	p := m.add(100, 100)
	var ids []wire.ID
	for i := range defaults.CacheSize {
		e := m.invent(p.avatar.here())
		e.Age = time.Duration(defaults.CacheSize-i) * time.Second
		p.contacts.add(e, e.ID, p.clock())
		ids = append(ids, e.ID)
	}
	slices.Reverse(ids)
	if !slices.EqualFunc(p.Contacts(), ids[:maxListed], func(c wire.SnapshotPeer, id wire.ID) bool { return c.ID == id }) {
		t.Errorf("%d are listed, and not the latest %d", len(p.Contacts()), maxListed)
	}
}

func TestAFirstHopGivesNoContactsForAnIslandTest(t *testing.T) {
	m := newMesh(t, Adaptive)
	first := m.add(500, 500)
	scatter(m, 12, 400)
	tester := m.add(510, 510)
	m.run(5 * time.Second)
	most := 0
	first.tamper = func(sent *wire.Message) {
		if sent.Has(wire.HasContacts) {
			most = max(most, len(sent.Contacts))
		}
	}
	tester.router.seekThrough(tester.table.peers[first.id()], wire.GoalIsland)
	m.run(time.Second)
	if most > 1 {
		t.Errorf("it sent %d contacts at once", most)
	}
}
