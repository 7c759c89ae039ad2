package overlay

import (
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// newTwenty returns a player with twenty neighbours, of which only the first is a binding neighbour.
func newTwenty(t *testing.T) (*solo, []*standIn) {
	s := newSolo(t, protocol.Config{})
	s.meet(east(10), wire.WantsAoI)
	s.meetMany(19, east(20), wire.WantsAoI)
	return s, s.standIns
}

// silence has stand-ins send one last message, and returns their entries.
func silence(all ...*standIn) (entries []wire.Entry) {
	for _, in := range all {
		in.say(wire.Message{})
		in.silent = true
		entries = append(entries, in.entry)
	}
	return entries
}

// lose runs until stand-ins have been dropped as failed, and returns their entries.
func (s *solo) lose(all ...*standIn) []wire.Entry {
	entries := silence(all...)
	s.secondsUntil(func() bool { return !s.Linked(entries[0].ID) })
	return entries
}

// lastDialSince returns the seconds from a time until the last of some dials.
func lastDialSince(start time.Duration, dials []soloDial) float64 {
	if len(dials) == 0 {
		return 0
	}
	return seconds(dials[len(dials)-1].at - start)
}

func TestAPlayerTestsThroughAContactEveryTenMinutes(t *testing.T) {
	s, in := newHop(t)
	in.tellOf(s.strangers(40, east(400))...)
	s.run(80 * time.Minute)
	s.expectWithin("tests in 80 minutes", float64(len(s.dials)), 6, 10)
}

func TestOnlyASouthWestCornerTestsThroughItsJoinAddress(t *testing.T) {
	southWest := geom.Point{X: 490, Y: 490}
	for name, c := range map[string]struct {
		pos         geom.Point
		flags       wire.Flags
		least, most float64
	}{
		"nobody there":       {east(10), 0, 8, 12},
		"a first node there": {southWest, wire.Founder, 8, 12},
		"a player there":     {southWest, 0, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSolo(t, protocol.Config{Joins: true})
			s.meet(c.pos, c.flags|wire.WantsAoI).answerJoin()
			s.run(80 * time.Second)
			s.expectWithin("tests in 80 s", float64(s.seedDials), c.least, c.most)
		})
	}
}

func TestAPlayerWithNoLinkTestsEverySecond(t *testing.T) {
	s := newSolo(t, protocol.Config{Joins: true})
	last := s.meet(east(10), wire.WantsAoI)
	last.answerJoin()
	last.tellOf(s.strangers(48, east(400))...)
	last.say(wire.Message{Parts: wire.HasBye, Bye: wire.ByeLeaving})
	s.run(20 * time.Second)
	s.expectWithin("tests through the join address in 20 s", float64(s.seedDials), 14, 21)
	s.expectWithin("tests through contacts", float64(len(s.dials)), 14, 21)
}

func TestTheLossOfABindingNeighbourStartsATestThroughAContact(t *testing.T) {
	for lost, want := range []int{1, 0} {
		s, all := newTwenty(t)
		contacts := s.strangers(5, east(400))
		all[2].tellOf(contacts...)
		s.lose(all[lost])
		s.run(1500 * time.Millisecond)
		s.expect("tests", len(s.dialsTo(contacts...)), want)
	}
}

func TestOneLostNeighbourIsRetriedForSixSeconds(t *testing.T) {
	s, all := newTwenty(t)
	s.lose(all[1])
	start := s.env.now
	s.runWith(20*time.Second, s.failDials)
	s.expectWithin("seconds until the last retry", lastDialSince(start, s.dials), 3.3, 6)
}

func TestAFifthOfTheNeighboursWithinFiveSecondsIsAMassFailure(t *testing.T) {
	for name, c := range map[string]struct {
		more  int
		after time.Duration
		want  bool
	}{
		"three of twenty":        {},
		"two more 4 s afterward": {2, 4 * time.Second, true},
		"two more 6 s afterward": {2, 6 * time.Second, false},
	} {
		s, all := newTwenty(t)
		silence(all[1:4]...)
		s.run(c.after)
		silence(all[4 : 4+c.more]...)
		s.runWith(30*time.Second, s.failDials)
		if retried := lastDialSince(c.after, s.dials) > 20; retried != c.want {
			t.Errorf("%s: they are still retried after 20 s: %v", name, retried)
		}
	}
}

func TestAfterAMassFailureTheLostAreRetriedEverMoreSeldomForSixHours(t *testing.T) {
	s, in := newHop(t)
	s.lose(in)
	retries := func(d time.Duration) float64 {
		s.dials = nil
		s.runWith(d, s.failDials)
		return float64(len(s.dials))
	}
	s.expectWithin("retries in 20 s", retries(20*time.Second), 8, 12)
	s.expectWithin("retries in the next three minutes", retries(3*time.Minute), 20, 28)
	s.env.now += 5 * time.Hour
	s.expectWithin("retries after five hours", retries(time.Second), 1, 1)
	s.env.now += 2 * time.Hour
	s.expectWithin("retries after seven", retries(time.Second), 0, 0)
}

func TestANewLossIsRetriedAtOnceHoweverSeldomOldOnesAre(t *testing.T) {
	s, in := newHop(t)
	s.lose(in)
	s.env.now += time.Hour
	s.runWith(time.Second, s.failDials)
	lost := s.lose(s.meet(east(10), wire.WantsAoI))
	s.expectWithin("seconds until its retry", s.secondsUntil(func() bool { return len(s.dialsTo(lost...)) > 0 }), 0, 5)
}

func TestEightLostNeighboursAreRetriedInTurn(t *testing.T) {
	s, all := newTwenty(t)
	s.lose(all...)
	s.run(time.Minute)
	s.expect("players dialled", len(s.dials), 8)
}

func TestALostNeighbourThatIsBackIsRetriedNoMore(t *testing.T) {
	s, in := newHop(t)
	back := s.link(s.lose(in)[0])
	back.greet(0)
	back.got = nil
	s.run(10 * time.Second)
	s.expect("tests through it", seeksTo(back), 0)
}

func TestTestsThroughContactsStayFrequentForAMinuteAfterAMassFailure(t *testing.T) {
	s, all := newTwenty(t)
	contacts := s.strangers(40, east(400))
	all[0].tellOf(contacts...)
	s.lose(all[1:]...)
	start := s.env.now
	s.run(3 * time.Minute)
	tests := s.dialsTo(contacts...)
	s.expectWithin("tests", float64(len(tests)), 9, 14)
	s.expectWithin("seconds until the last", lastDialSince(start, tests), 60, 90)
}

func TestAfterAMassFailureEveryEarlierContactIsSoonTriedOnceIfAllAreDead(t *testing.T) {
	s, all := newTwenty(t)
	earlier := s.strangers(40, east(400))
	all[0].tellOf(earlier...)
	s.lose(all[1:]...)
	all[0].tellOf(s.strangers(40, east(400))...)
	all[0].tellOf(earlier...) // a fellow survivor's word does not show that they are alive
	s.runWith(8*time.Second, s.failDials)
	for _, e := range earlier {
		s.expect("dials to an earlier contact", len(s.dialsTo(e)), 1)
		if s.addrOf(e) != "" {
			t.Fatal("a dead one is still a contact")
		}
	}
}

func TestOneLossIsNoMassFailureWhileANeighbourIsLeft(t *testing.T) {
	s, _ := newHop(t)
	s.lose(s.meet(east(10), wire.WantsAoI))
	start := s.env.now
	s.runWith(20*time.Second, s.failDials)
	s.expectWithin("seconds until the last retry", lastDialSince(start, s.dials), 0, 6)
}

func TestAPlayerThatSeeksItsPlaceMakesNoTestOfIt(t *testing.T) {
	s, all := newTwenty(t)
	lost := s.lose(all[1])
	s.runWith(3*time.Second, s.failDials)
	s.dials = nil
	side := 100.0
	s.runWith(3*time.Second, func() {
		side = -side
		s.jumpTo(east(side))
	})
	s.expect("tests through the lost neighbour", len(s.dialsTo(lost...)), 0)
}
