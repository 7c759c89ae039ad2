package overlay

import (
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

func TestIdlingOnTheEdgeOfAnAoIDoesNotFlicker(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		a, b := m.add(500, 500), m.add(550, 500.5)
		m.add(525, 500.2) // keeps the two from being each other's binding neighbours
		m.run(5 * time.Second)
		dials := len(a.dialled) + len(b.dialled)
		for i := range 200 {
			b.move(550+2*math.Sin(float64(i)), 500.5, 0, 0)
			m.run(300 * time.Millisecond)
		}
		if a.story(b) != "E" || b.story(a) != "E" || len(a.dialled)+len(b.dialled) != dials {
			t.Errorf("saw %q and %q, with %d more dials", a.story(b), b.story(a), len(a.dialled)+len(b.dialled)-dials)
		}
	})
}

func TestTeleportIsSeenAtBothEndsWithinThreeSeconds(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		old, jumper, fresh := m.add(10, 10), m.add(20, 20), m.add(980, 980)
		scatter(m, 40, 1000)
		m.run(10 * time.Second)
		jumper.move(990, 990, 0, 0)
		m.run(3 * time.Second)
		if old.story(jumper) != "EL" || fresh.story(jumper) != "E" {
			t.Errorf("the old neighbour saw %q and the new one %q", old.story(jumper), fresh.story(jumper))
		}
		m.checkViews()
	})
}

func TestFiftyPlayersSpawningTogetherAllKnowEachOther(t *testing.T) {
	for name, place := range map[string]func(i float64) geom.Point{
		"on one point": func(float64) geom.Point { return geom.Point{X: 500, Y: 500} },
		"on one line":  func(i float64) geom.Point { return geom.Point{X: 5 * i, Y: 300} },
		"in a corner":  func(i float64) geom.Point { return geom.Point{X: 1000, Y: 1000 - math.Mod(i, 2)} },
	} {
		t.Run(name, func(t *testing.T) {
			inBothPresets(t, func(_ *testing.T, m *mesh) {
				for i := range 50 {
					m.start(protocol.Config{Position: new(place(float64(i)))})
				}
				m.run(8 * time.Second)
				m.checkViews()
			})
		})
	}
}

func TestEventsStayInOrderWhenDatagramsOvertakeStreamsAndHearsayIsStale(t *testing.T) {
	m := newMesh(t, Adaptive)
	m.streamDelay = 300 * time.Millisecond
	a, gossip, b := m.add(10, 10), m.add(15, 15), m.add(20, 20)
	m.run(3 * time.Second)
	stale := gossip.table.peers[b.id()].entry(gossip.clock())
	for i := range 20 {
		if _, err := b.Broadcast(b.clock(), []byte{byte(i)}, i%2 == 0); err != nil {
			t.Fatal(err)
		}
		m.run(20 * time.Millisecond)
	}
	b.Leave(b.clock())
	b.down = true
	m.run(time.Second)
	dials := len(a.dialled)
	stale.Age += 2 * time.Second
	gossip.forge(a, wire.Message{Parts: wire.HasOffers, Offers: []wire.Entry{stale}})
	m.run(5 * time.Second)
	if story := a.story(b); !regexp.MustCompile(`^Em{20}L$`).MatchString(story) || len(a.dialled) != dials {
		t.Errorf("saw %q, and dialled %d more times", story, len(a.dialled)-dials)
	}
}

func TestImpossiblePositionsAreRefusedOrDropped(t *testing.T) {
	m := newMesh(t, Adaptive)
	a, b := m.add(10, 10), m.add(1000, 0)
	for i, x := range []float64{math.NaN(), math.Inf(1), -0.1, 1000.1} {
		bad := geom.Motion{Pos: geom.Point{X: x}}
		if err := b.Move(b.clock(), bad); err == nil || !strings.Contains(err.Error(), "outside the world") {
			t.Errorf("Move to x = %v: %v", x, err)
		}
		b.forge(a, wire.Message{Update: wire.Update{State: wire.State{Motion: bad}, Stamp: stampOf(b.clock())}})
		m.run(time.Second)
		if n, _ := a.neighbor(b); n.Motion.Pos != b.avatar.here() || a.Stats().Malformed != uint64(i+1) {
			t.Errorf("after x = %v the peer is at %v, with %d dropped", x, n.Motion.Pos, a.Stats().Malformed)
		}
	}
	if b.Move(b.clock(), geom.Motion{Vel: geom.Point{Y: math.NaN()}}) == nil {
		t.Error("took a velocity of NaN")
	}
}

func TestClocksThatDifferOrJumpDisturbNeitherPredictionNorLatency(t *testing.T) {
	m := newMesh(t, Adaptive)
	a, b := m.add(100, 100), m.add(110, 100)
	for _, jump := range []time.Duration{7*time.Minute + 123*time.Millisecond, 45 * time.Second, 20 * time.Second} {
		b.skew += jump
		a.hops, b.hops = nil, nil
		a.move(100, 100, 1, 0)
		b.move(110, 100, 2, 1)
		m.run(10 * time.Second)
		for _, pair := range [][2]*player{{a, b}, {b, a}} {
			n, _ := pair[0].neighbor(pair[1])
			if drift := n.Motion.Pos.Dist(pair[1].Motion(pair[1].clock()).Pos); drift > 0.02 {
				t.Errorf("after a jump of %v, drift is %.3f m", jump, drift)
			}
			for _, hop := range pair[0].hops {
				if (hop.Latency - oneWay).Abs() > 2*time.Millisecond {
					t.Errorf("after a jump of %v, a latency of %v", jump, hop.Latency)
				}
			}
		}
	}
	if a.story(b) != "E" || b.story(a) != "E" {
		t.Errorf("saw %q and %q", a.story(b), b.story(a))
	}
}

func TestAJoinerAdoptsTheWorldOrIsToldWhatDiffers(t *testing.T) {
	m := newMesh(t, Adaptive)
	m.start(protocol.Config{World: 200, AoI: 20})
	adopter := m.start(protocol.Config{})
	refused := map[string]*player{
		"wrong world":       m.start(protocol.Config{World: 300}),
		"wrong AoI":         m.start(protocol.Config{World: 200, AoI: 50}),
		"outside the world": m.start(protocol.Config{Position: &geom.Point{X: 500}}),
	}
	m.run(2 * time.Second)
	if size, aoi := adopter.World(); size != 200 || aoi != 20 || !adopter.Ready() || !adopter.avatar.here().Inside(200) {
		t.Errorf("adopted a world of %v and an AoI of %v, at %v", size, aoi, adopter.avatar.here())
	}
	for want, p := range refused {
		if err := p.Refusal(p.seed.id()); err == nil || !strings.Contains(err.Error(), want) || p.Ready() {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPlayerLeftMovingStopsAtTheWall(t *testing.T) {
	m := newMesh(t, Adaptive)
	a, b := m.add(990, 10), m.add(980, 20)
	b.move(980, 20, 10, 0)
	m.run(5 * time.Second)
	if n, _ := a.neighbor(b); n.Motion != (geom.Motion{Pos: geom.Point{X: 1000, Y: 20}}) {
		t.Errorf("it is believed to be at %+v", n.Motion)
	}
}
