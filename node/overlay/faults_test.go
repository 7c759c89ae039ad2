package overlay

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

func TestAPeerThatIsDownThroughTenDialsIsSoonBack(t *testing.T) {
	m := newMesh(t, Adaptive)
	first, b := m.add(10, 10), m.add(20, 20)
	first.down = true
	for b.Stats().FailedDials < 10 {
		m.run(time.Second)
	}
	// It comes back as a first node would: with nobody to join, so the other has to find it.
	first.down = false
	first.boot(protocol.Config{ID: first.id(), Seed: 1, Position: &geom.Point{X: 10, Y: 10}})
	m.run(5 * time.Second)
	m.checkViews()
}

func TestAPausedOrHalfDeafNodeHarmsNobodyAndRecovers(t *testing.T) {
	for name, fault := range map[string]func(m *mesh, p *player) (mend func()){
		"paused": func(_ *mesh, p *player) func() { p.paused = true; return p.resume },
		"cannot send": func(m *mesh, p *player) func() {
			m.drops = func(from, _ *player, _ bool) bool { return from == p }
			return func() { m.drops = nil }
		},
		"cannot receive": func(m *mesh, p *player) func() {
			m.drops = func(_, to *player, _ bool) bool { return to == p }
			return func() { m.drops = nil }
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothPresets(t, func(t *testing.T, m *mesh) {
				scatter(m, 12, 60)
				m.run(3 * time.Second)
				victim := m.players[5]
				mend := fault(m, victim)
				m.run(20 * time.Second)
				mend()
				m.run(10 * time.Second)
				m.checkViews()
				for _, p := range m.players {
					for _, other := range m.players {
						if p != victim && other != victim && strings.Contains(p.story(other), "L") {
							t.Fatalf("a healthy pair saw %q", p.story(other))
						}
					}
				}
			})
		})
	}
}

func TestALostCorrectionIsRepeatedBeforeTheNextHeartbeat(t *testing.T) {
	m := newMesh(t, Adaptive)
	m.params.IslandSearch = false
	a := m.add(100, 100)
	b := m.add(110, 100)
	m.run(5 * time.Second)
	for heard := len(a.hops); len(a.hops) == heard; { // until a heartbeat, so that the next is far off
		m.run(10 * time.Millisecond)
	}
	m.run(100 * time.Millisecond)
	m.drops = func(*player, *player, bool) bool { return true }
	b.move(110, 100, 0, 3)
	m.drops = nil
	m.run(200 * time.Millisecond)
	if n, _ := a.neighbor(b); n.Motion.Vel.Y != 0 {
		t.Fatal("the correction was not lost")
	}
	m.run(300 * time.Millisecond)
	if n, _ := a.neighbor(b); n.Motion.Vel.Y != 3 {
		t.Errorf("it is believed to move at %v", n.Motion.Vel)
	}
}

func TestTwoPlayersThatDialEachOtherKeepOneLinkAndTheOrderOfMessages(t *testing.T) {
	m := newMesh(t, Adaptive)
	a, b := m.add(100, 100), m.add(110, 100)
	a.connect(b, func() {})
	b.connect(a, func() {})
	var want, got []byte
	for i := range byte(100) {
		want = append(want, i)
		if err := a.Send(a.clock(), b.id(), []byte{i}, true); err != nil {
			t.Fatal(err)
		}
		m.run(50 * time.Millisecond)
	}
	for _, e := range b.events {
		got = append(got, e.Data...)
	}
	ours, theirs := a.table.peers[b.id()].links.all, b.table.peers[a.id()].links.all
	if !slices.Equal(got, want) || len(ours) != 1 || len(theirs) != 1 || ours[0].link.(*pipe).far != theirs[0].link {
		t.Errorf("got %v over %d and %d links", got, len(ours), len(theirs))
	}
}

func TestPiecesOutOfTurnOrBeyondTheSizeLimitEndTheSession(t *testing.T) {
	oversize := make([]wire.Game, wire.MaxReliable/wire.MaxPiece+1)
	for i := range oversize {
		oversize[i] = wire.Game{Seq: uint16(i), Flags: wire.Continued | wire.More, Data: make([]byte, wire.MaxPiece)}
	}
	for want, pieces := range map[string][]wire.Game{"Emm": {{Seq: 0}, {Seq: 0}, {Seq: 1}}, "EmL": {{Seq: 0}, {Seq: 2}}, "EL": oversize} {
		m := newMesh(t, Adaptive)
		a, b := m.add(100, 100), m.add(110, 100)
		for _, piece := range pieces {
			a.forge(b, wire.Message{Parts: wire.HasGame, Game: piece})
		}
		if m.run(2 * oneWay); b.story(a) != want {
			t.Errorf("saw %s, want %s", b.story(a), want)
		}
	}
}

func TestAListOfTwoHundredArrivesWhole(t *testing.T) {
	m := newMesh(t, Adaptive)
	for range 200 {
		m.start(protocol.Config{Position: &geom.Point{X: 500 + m.rng.Float64(), Y: 500}})
	}
	m.run(6 * time.Second)
	late := m.add(510, 500)
	if n := len(late.table.peers); n != 200 {
		t.Errorf("the answer to the join named %d players", n)
	}
	m.run(2 * time.Second)
	if n := late.Stats().AoI; n != 200 {
		t.Errorf("the joiner has %d neighbours", n)
	}
}

func TestIdentitiesThatComeAndGoLeaveNothingBehind(t *testing.T) {
	m := newMesh(t, Adaptive)
	a := m.add(10, 10)
	m.add(12, 12)
	for i := range 300 {
		p := m.start(protocol.Config{Position: &geom.Point{X: 20, Y: 20}})
		m.run(500 * time.Millisecond)
		if i%2 == 0 {
			p.Leave(p.clock())
		}
		p.down = true
	}
	m.run(time.Minute)
	if len(a.table.linked) != 1 || len(a.table.peers) > 4 || len(a.router.routes) > 2 || a.table.dials > 2 || len(a.healing.lost) > defaults.LostPeers {
		t.Errorf("%d links, %d entries, %d routes and %d dials are left", len(a.table.linked), len(a.table.peers), len(a.router.routes), a.table.dials)
	}
}

func TestHearsayCannotMoveRemoveOrInventAPlayer(t *testing.T) {
	m := newMesh(t, Adaptive)
	a, liar, b := m.add(10, 10), m.add(15, 15), m.add(20, 20)
	lies := []wire.Entry{{ID: b.id(), State: wire.State{Motion: geom.Motion{Pos: geom.Point{X: 900}}}, Addr: liar.addr}}
	for round := range 20 {
		for i := range 200 {
			lies = append(lies, wire.Entry{ID: wire.ID{1, byte(round), byte(i)}, State: a.sender.state(), Addr: wire.Addr{255, 255}})
		}
		liar.forge(a, wire.Message{Parts: wire.HasOffers, Offers: lies})
		lies = lies[:1]
		m.run(500 * time.Millisecond)
	}
	if n, _ := a.neighbor(b); n.Motion.Pos != b.avatar.here() || a.Stats().Neighbors != 2 || len(a.events) != 2 {
		t.Errorf("%d neighbours and %d events; the slandered one is at %v", a.Stats().Neighbors, len(a.events), n.Motion.Pos)
	}
	if most := introductionBurst + 10*introductionRate + 2; len(a.dialled) > most {
		t.Errorf("4,000 false introductions caused %d dials, over %d", len(a.dialled), most)
	}
}

func TestIslandsMergeAfterAPartitionLongerThanEveryTimeout(t *testing.T) {
	m := newMesh(t, Adaptive)
	scatter(m, 24, 250)
	m.run(5 * time.Second)
	m.drops = func(from, to *player, _ bool) bool { return from.addr[1]%2 != to.addr[1]%2 }
	m.run(defaults.LongRetries/12 + time.Minute)
	for _, p := range m.players {
		p.healing.lost = nil
		p.contacts.all = nil
		p.contacts.keys = nil
	}
	m.drops = nil
	m.run(30 * time.Second)
	m.checkViews()
}

func TestAPlayerWhoseLinksAllLagDialsOneAtATime(t *testing.T) {
	m := newMesh(t, Adaptive)
	scatter(m, 6, 20)
	m.run(3 * time.Second)
	slow := m.players[0]
	offer := wire.Message{Parts: wire.HasOffers}
	for i := range byte(10) {
		offer.Offers = append(offer.Offers, wire.Entry{ID: wire.ID{1, i}, State: slow.sender.state(), Addr: wire.Addr{255, 255}})
	}
	m.streamDelay = time.Second
	for _, p := range m.players[1:] {
		p.forge(slow, wire.Message{})
		p.down = true
	}
	m.run(2 * defaults.UpdateInterval)
	m.players[1].forge(slow, offer)
	before := len(slow.dialled)
	m.run(2 * time.Second)
	if dials := len(slow.dialled) - before; dials != 1 {
		t.Errorf("%d dials", dials)
	}
}

func TestAJoinCanBePutOff(t *testing.T) {
	m := newMesh(t, Adaptive)
	first := m.add(10, 10)
	late := m.start(protocol.Config{JoinDelay: 10 * time.Second})
	m.run(9 * time.Second)
	if first.Linked(late.id()) {
		t.Error("it joined early")
	}
	m.run(2 * time.Second)
	if !late.Ready() || late.Stats().JoinTime > time.Second {
		t.Errorf("ready: %v, after %v", late.Ready(), late.Stats().JoinTime)
	}
}
