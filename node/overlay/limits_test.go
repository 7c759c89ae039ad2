package overlay

import (
	"testing"
	"time"

	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

func TestAPlayerHoldsAtMost2048Hints(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	for _, in := range s.meetMany(25, east(10), wire.WantsAoI) {
		in.offer(s.strangers(90, east(400))...)
	}
	s.expect("hints", len(s.table.hints), 2048)
	s.expect("reports throttled", int(s.Stats().Throttled), 25*90-2048)
}

func TestAPlayerKeepsAtMost128SoftStateNeighbours(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	s.meet(east(10), wire.WantsAoI)
	s.meetMany(200, east(400), wire.WantsBinding)
	s.run(time.Second)
	s.expect("soft-state neighbours", s.Stats().Soft, 128)
}

func TestAtMost192DialsAreUnderWay(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	for _, in := range s.meetMany(3, east(10), wire.WantsAoI) {
		in.offer(s.strangers(90, east(20))...)
	}
	s.run(5 * time.Second)
	s.expect("dials", len(s.dials), 192)
}

func TestAFifthLinkFromOneIdentityIsClosed(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	caller := s.stranger(east(10))
	for i := 1; i <= 5; i++ {
		if closed := s.link(caller).closed; closed != (i == 5) {
			t.Errorf("link %d: closed is %v", i, closed)
		}
	}
}

func TestAPlayerHoldsAtMost512Seeks(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	s.meet(east(300), wire.WantsBinding) // the next hop, which acknowledges nothing
	taken := 0
	for _, in := range s.meetMany(3, east(-10), wire.WantsAoI) {
		for range 200 {
			in.seek(wire.Seek{Goal: wire.GoalIsland}, east(400))
		}
		taken += len(in.take(wire.HasAck))
	}
	s.expect("seeks taken", taken, 512)
}

func TestOnePeerMayPassOn256SeeksAndThen32ASecond(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	s.meet(east(300), wire.WantsBinding)
	in := s.meet(east(-10), wire.WantsAoI)
	flood := func() int {
		for range 300 {
			in.seek(wire.Seek{Goal: wire.GoalIsland}, east(400))
		}
		return len(in.take(wire.HasAck))
	}
	s.expect("seeks taken at once", flood(), 256)
	s.env.now += time.Second
	s.expect("seeks taken a second later", flood(), 32)
}

func TestASeekEndsAfter250Hops(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	next := s.meet(east(300), wire.WantsBinding)
	in := s.meet(east(-10), wire.WantsAoI)
	in.seek(wire.Seek{Hops: 249}, east(400))
	s.expect("passed on after 249 hops", len(next.take(wire.HasSeek)), 1)
	in.seek(wire.Seek{Hops: 250, Goal: wire.GoalIsland}, east(400))
	s.expect("passed on after 250 hops", len(next.take(wire.HasSeek)), 0)
	s.expect("dials to answer it", len(s.dials), 1)
}

func TestOnePeerMayIntroduce96PlayersAndThenTwoASecond(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	in := s.meet(east(10), wire.WantsAoI)
	in.offer(s.strangers(200, east(400))...)
	s.expect("hints at once", len(s.table.hints), 96)
	s.env.now += 3 * time.Second
	in.offer(s.strangers(200, east(400))...)
	s.expect("hints 3 s later", len(s.table.hints), 102)
}

func TestAtMost48ContactsAreTakenSavedOrShownAtOnce(t *testing.T) {
	s := newSolo(t, protocol.Config{})
	in := s.meet(east(10), wire.WantsAoI)
	before := len(s.contacts.all)
	in.say(wire.Message{Parts: wire.HasContacts, Contacts: s.strangers(100, east(400))})
	s.expect("taken", len(s.contacts.all)-before, 48)
	for _, e := range s.strangers(100, east(400)) {
		s.Remember(e.ID, e.Addr)
	}
	s.expect("saved", len(s.join.saved), 48)
	s.expect("shown", len(s.Contacts()), 48)
	sent := s.meet(east(20), wire.Arriving).got[0].Contacts
	s.expectWithin("sent to a joiner, less itself", float64(len(sent)), 47, 48)
}
