package overlay

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

func TestAHintIsDialledInTheBufferOrTwoSecondsBeforeIt(t *testing.T) {
	for _, c := range []struct {
		name    string
		motion  geom.Motion
		dialled bool
	}{
		{"standing in the buffer", standing(58, 0), true},
		{"standing beyond it", standing(59.5, 0), false},
		{"passing at 10 m/s in a wider one", going(67, 0, 0, 10), true},
		{"passing beyond that", going(68, 0, 0, 10), false},
		{"fleeing in the widest", going(0, 84, 0, 100), true},
		{"fleeing beyond that", going(0, 86, 0, 100), false},
		{"2 s away", going(69.5, 0, -5, 0), true},
		{"2.25 s away", going(70.75, 0, -5, 0), false},
	} {
		s := newStage(t)
		s.surround().report("zed", c.motion)
		if s.hasDialled("zed") != c.dialled {
			t.Errorf("%s, dialled: %v", c.name, !c.dialled)
		}
	}
}

func (s *stage) checkBuffer(when string, metres, lookahead float64) {
	s.t.Helper()
	b := &s.o.buffer
	if width := b.radius(0) - 50; math.Abs(width-metres) > 0.02*metres || math.Abs(seconds(b.lookahead)-lookahead) > 0.02*lookahead {
		s.t.Errorf("%s the buffer is %.2f m wide, and looks %v ahead", when, width, b.lookahead)
	}
}

func TestTheBufferWidensSoonForSlowLinksAndNarrowsLateForQuickOnes(t *testing.T) {
	for _, c := range []struct {
		rtt               time.Duration
		links             int
		metres, lookahead float64
	}{
		{500 * time.Millisecond, 4, 10.46, 2.51},
		{5 * time.Second, 4, 10.46, 2.51},
		{20 * time.Millisecond, 4, 7.95, 1.91},
		{20 * time.Millisecond, 80, 5.27, 1.26},
	} {
		s := newStage(t)
		for i := range c.links {
			s.link(fmt.Sprint(i), &extra{motion: standing(10, 10), rtt: c.rtt})
		}
		s.checkBuffer(fmt.Sprintf("after %d links of %v", c.links, c.rtt), c.metres, c.lookahead)
	}
}

func TestTheBufferFollowsSpeedAndDoublesForAPlayerThatKeepsTurning(t *testing.T) {
	s := newStage(t)
	s.step()
	s.checkBuffer("at rest", 8.75, 2.1)
	s.steer(10, 0)
	s.step()
	s.checkBuffer("at 10 m/s, after one turn,", 18.96, 2.01)
	for i := range 40 {
		s.steer(0, 1-2*float64(i%2))
		s.run(time.Second)
	}
	s.checkBuffer("after many turns", 17.4, 1.06)
	s.run(time.Minute)
	s.checkBuffer("a minute later", 11.9, 1.72)
}

func TestAPlayerStaysInViewToItsOuterEdgeWithNoBuffer(t *testing.T) {
	params := adaptive()
	params.BufferSpeeds = 0
	s := newStageWith(t, params, protocol.Config{})
	e := s.enter("ann", standing(49, 0))
	e.motion = standing(54, 0)
	s.run(2 * time.Second)
	if !e.peer().inView() {
		t.Error("it has left the view")
	}
}

// unusedFor has a neighbour stop wanting the player some time after its last message. It returns what it gets from
// then on, and how long it takes until it is asked to part.
func unusedFor(t *testing.T, name string, after time.Duration) ([]cue, time.Duration) {
	s := newStage(t)
	s.surround()
	e := s.enter(name, standing(200, 200))
	e.awaitMessage()
	s.run(after)
	e.flags = 0
	since := s.now()
	got := e.during(func() { s.run(3 * time.Second) })
	byes := cuesWith(wire.HasBye, got)
	if len(byes) != 1 || byes[0].Bye != wire.ByeIdle {
		t.Fatalf("%s got %d goodbyes", name, len(byes))
	}
	return got, (byes[0].at - since).Round(10 * time.Millisecond)
}

func TestAnUnusedLinkLingersAndTheHigherIDWaitsLongerSoThatOnlyOneAsks(t *testing.T) {
	for name, want := range map[string]time.Duration{"zed": 1830 * time.Millisecond, "ann": 2330 * time.Millisecond} {
		if _, kept := unusedFor(t, name, 0); kept != want {
			t.Errorf("the link to %s was kept for %v", name, kept)
		}
	}
}

func TestAnUnusedLinkClosesInPlaceOfAHeartbeatUnlessItWasJustInUse(t *testing.T) {
	if got, kept := unusedFor(t, "zed", 2333*time.Millisecond+time.Millisecond); !got[0].Has(wire.HasBye) || kept != 670*time.Millisecond {
		t.Errorf("with a heartbeat due in 0.67 s, it was kept for %v", kept)
	}
	if got, kept := unusedFor(t, "zed", 2500*time.Millisecond); got[0].Has(wire.HasBye) || kept != 1830*time.Millisecond {
		t.Errorf("with a heartbeat due in 0.5 s, it was kept for %v", kept)
	}
}

func TestALinkIsNotUnusedWhileAMessageAwaitsItsReceipt(t *testing.T) {
	s := newStage(t)
	s.surround()
	e := s.enter("zed", standing(200, 200))
	if err := s.o.Send(s.now(), e.Peer(), []byte("hi"), reliably); err != nil {
		t.Fatal(err)
	}
	e.flags = 0
	if s.run(3 * time.Second); len(cuesWith(wire.HasBye, e.got)) > 0 {
		t.Error("it was asked to part")
	}
}

func TestAPlayerThatStartsToWantALinkSaysSoAtTheNextStep(t *testing.T) {
	s := newStage(t)
	s.surround()
	e := s.enter("zed", standing(60, 20))
	e.awaitMessage()
	e.motion = standing(54, 20)
	if got := e.during(func() { s.run(time.Second) }); len(got) != 1 || got[0].Update.Flags != wire.WantsAoI|wire.Founder {
		t.Errorf("it got %+v", got)
	}
}
