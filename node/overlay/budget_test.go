package overlay

import (
	"fmt"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// flood sends a peer unreliable messages until the budget holds one back, and returns what they cost.
func (in *standIn) flood() float64 {
	s := in.solo
	before := in.bytes
	held := s.Stats().OverBudget
	for i := 0; i < 1000 && s.Stats().OverBudget == held; i++ {
		if err := s.Send(s.env.now, in.entry.ID, nil, asDatagram); err != nil {
			s.t.Fatal(err)
		}
	}
	return float64(in.bytes - before)
}

// admitAll returns how many of twenty callers at once get a handshake.
func (s *solo) admitAll() (admitted int) {
	for range 20 {
		if s.Admit() {
			admitted++
		}
	}
	return admitted
}

// Of 100 kB/s, 12 kB can be saved up. Of those 35% are kept for handshakes, and up to 50% more for nearer players.
func TestTheFartherAPeerTheLessOfTheSavingsItGets(t *testing.T) {
	for metres, want := range map[float64]float64{0: 7800, 25: 4800, 50: 1800, 400: 1800} {
		s := newSolo(t, protocol.Config{UploadBudget: 100_000})
		in := s.meet(east(metres), wire.WantsAoI)
		s.run(time.Second)
		s.expectWithin(fmt.Sprint("bytes at once to ", metres, " m"), in.flood(), want-100, want+100)
	}
}

func TestWhatCanBeRefusedGets72PercentOfTheBudget(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 100_000})
	in := s.meet(east(0), wire.WantsAoI)
	in.flood()
	sent := 0.0
	for range 20 {
		s.env.now += 50 * time.Millisecond
		sent += in.flood()
	}
	s.expectWithin("bytes in a second", sent, 71_800, 72_200)
}

func TestAcknowledgementsAreChargedAndADebtLastsOnlyASecond(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 8000})
	in := s.meet(east(0), wire.WantsAoI)
	s.run(time.Second)
	for range 1000 {
		in.say(wire.Message{})
	}
	s.env.now += 900 * time.Millisecond
	s.expectWithin("bytes after 0.9 s", in.flood(), 0, 0)
	s.env.now += 300 * time.Millisecond
	s.expectWithin("bytes after 1.2 s", in.flood(), 500, 800)
}

func TestAnOverdrawnPlayerTakesAndMakesNoHandshakeAndBlamesNobody(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 8000})
	in := s.meet(east(300), wire.WantsBinding)
	in.offer(s.stranger(east(200))) // a better binding neighbour
	s.runWith(5*time.Second, func() { s.budget.charge(2000) })
	s.expect("dials", len(s.dials), 0)
	s.expect("callers admitted", s.admitAll(), 0)
	s.expectWithin("dials charged to the source", s.accounts.of(in.entry.ID).dials.spent, 0, 0)
	s.run(2 * time.Second)
	s.expect("dials once the debt is paid", len(s.dials), 1)
}

func TestRoomIsKeptForCallersUntilTheyAreCharged(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 100_000})
	s.expect("callers admitted on savings of 12 kB", s.admitAll(), 5)
	s.run(time.Second)
	s.expect("more, while those shake hands", s.admitAll(), 0)
	s.meetMany(5, east(10), wire.WantsAoI)
	s.expect("more, when those have been charged", s.admitAll(), 0)
	s.run(time.Second / 3)
	s.expect("more, when the savings are back", s.admitAll(), 5)
}

func TestRoomKeptForOutsidersIsSoonFreedAndNoneIsKeptForTenSeconds(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 100_000})
	s.admitAll() // and none of them links
	s.run(2 * time.Second)
	s.expect("callers admitted after 2 s", s.admitAll(), 20)
	s.run(9 * time.Second)
	s.expect("after 11 s", s.admitAll(), 20)
	s.run(time.Second)
	s.expect("after 12 s", s.admitAll(), 5)
}

func TestAShortBudgetAsksOnlyBindingNeighboursAndOneASecond(t *testing.T) {
	for savings, want := range map[float64]int{0.6: 10, 0.3: 0} {
		s := newSolo(t, protocol.Config{UploadBudget: 1_000_000})
		bound := s.meetMany(8, east(10), wire.WantsBinding)
		other := s.meet(east(20), wire.WantsAoI)
		s.run(time.Second)
		for _, in := range s.standIns {
			in.got = nil
		}
		for range 100 { // a message to each, ten times a second, for queries to ride on
			s.env.now += 100 * time.Millisecond
			s.budget.tokens = savings * s.budget.burst
			s.sender.sendUpdate(s.table.peers[other.entry.ID])
			for _, in := range bound {
				s.sender.sendUpdate(s.table.peers[in.entry.ID])
			}
		}
		asked := 0
		for _, in := range bound {
			asked += len(in.take(wire.HasQuery))
		}
		s.expect(fmt.Sprint("queries in 10 s on savings of ", savings), asked, want)
		s.expect("queries to a plain neighbour", len(other.take(wire.HasQuery)), 0)
	}
}

func TestAShortBudgetCorrectsOnlyTheNearest(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 1_000_000})
	near := s.meet(east(5), wire.WantsAoI)
	far := s.meet(east(45), wire.WantsAoI)
	s.run(time.Second)
	near.got = nil
	far.got = nil
	s.budget.rate = 1 // so that the savings stay as they are
	s.budget.tokens = 0.6 * s.budget.burst
	if err := s.Move(s.env.now, geom.Motion{Pos: s.avatar.here(), Vel: geom.Point{X: 5}}); err != nil {
		t.Fatal(err)
	}
	s.run(time.Second / 2)
	s.expect("corrections to 5 m", len(near.got), 1)
	s.expect("corrections to 45 m", len(far.got), 0)
}

func TestAShortBudgetGivesAJoinerNoListOfContacts(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 40_000})
	s.meet(east(5), wire.WantsAoI).say(wire.Message{Parts: wire.HasContacts, Contacts: s.strangers(40, east(400))})
	s.run(time.Second)
	s.expectWithin("contacts sent", float64(len(s.meet(east(20), wire.Arriving).got[0].Contacts)), 0, 1)
}

func TestTheSavingsPayForFiveDials(t *testing.T) {
	s := newSolo(t, protocol.Config{UploadBudget: 100_000})
	in := s.meet(east(-10), wire.WantsAoI)
	s.run(time.Second)
	for range 10 {
		in.seek(wire.Seek{}, east(1))
	}
	s.expect("dials to answer seeks", len(s.dials), 5)
}
