package overlay

import (
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

func scatter(m *mesh, n int, size float64) {
	for range n {
		m.start(protocol.Config{Position: &geom.Point{X: m.rng.Float64() * size, Y: m.rng.Float64() * size}})
		m.run(300 * time.Millisecond)
	}
}

func TestEachQuadrantHasItsNearestPlayerAsBindingNeighbour(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		centre := m.add(500, 500)
		far := m.add(900, 900)
		nearest := []*player{m.add(600, 620), m.add(300, 510), m.add(490, 480), m.add(700, 100)}
		m.run(10 * time.Second)
		for q, p := range nearest {
			if !centre.rolesOf(p).Has(wire.RoleBinding) || p.rolesOf(centre) == 0 {
				t.Errorf("quadrant %d: roles are %v and, from the other end, %v", q, centre.rolesOf(p).Names(), p.rolesOf(centre).Names())
			}
		}
		if centre.Linked(far.id()) {
			t.Error("a link that neither side needs stayed open")
		}
	})
}

func TestSoftStateNeighboursMakeRelationsSymmetric(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		scatter(m, 40, 600)
		m.run(15 * time.Second)
		m.checkViews()
		soft := 0
		for _, p := range m.players {
			soft += p.Stats().Soft
			for _, other := range m.players {
				if (p.rolesOf(other) == 0) != (other.rolesOf(p) == 0) {
					t.Fatalf("one side has roles %v, the other %v", p.rolesOf(other).Names(), other.rolesOf(p).Names())
				}
			}
		}
		if soft == 0 {
			t.Error("nobody has a soft-state neighbour")
		}
	})
}

func TestAWalkerIsKnownBeforeItEntersAnyAoI(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		scatter(m, 30, 300)
		walker := m.add(0, 150)
		m.run(5 * time.Second)
		walker.move(0, 150, 5, 0)
		for range 240 {
			m.run(250 * time.Millisecond)
			for _, p := range m.players {
				if p != walker && p.avatar.here().Dist(walker.avatar.here()) <= p.env.aoi && (p.rolesOf(walker) == 0 || walker.rolesOf(p) == 0) {
					t.Fatalf("at %v the walker and the player at %v do not know each other", walker.avatar.here(), p.avatar.here())
				}
			}
		}
	})
}

func TestJoinIsForwardedGreedilyAndThePositionCacheShortensIt(t *testing.T) {
	m := newMesh(t, Adaptive)
	for x := 0.0; x <= 960; x += 40 {
		m.add(x, 0)
	}
	m.run(10 * time.Second)
	cached := m.add(980, 10)
	m.run(20 * time.Second)
	for _, p := range m.players {
		p.contacts.all, p.contacts.nextGossip = nil, time.Hour
	}
	greedy := m.add(990, 0)
	m.run(5 * time.Second)
	m.checkViews()
	if with, without := cached.Stats().JoinHops, greedy.Stats().JoinHops; without < 20 || with > without/2 {
		t.Errorf("%d hops with the cache and %d without", with, without)
	}
}

func TestGracefulLeaveHandsOverItsNeighbours(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		a, bridge, b := m.add(100, 100), m.add(300, 300), m.add(500, 500)
		m.run(30 * time.Second)
		if a.rolesOf(b) != 0 {
			t.Fatal("the ends are neighbours already")
		}
		bridge.Leave(bridge.clock())
		bridge.down = true
		m.run(time.Second)
		if a.rolesOf(bridge) != 0 || !a.rolesOf(b).Has(wire.RoleBinding) {
			t.Errorf("the leaver has roles %v and its successor %v", a.rolesOf(bridge).Names(), a.rolesOf(b).Names())
		}
	})
}

func TestACrashedNeighbourIsGoneWithinFiveSeconds(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		a, b := m.add(10, 10), m.add(20, 20)
		b.down = true
		m.run(5 * time.Second)
		if story := a.story(b); story != "EL" || a.Stats().Failures != 1 {
			t.Errorf("saw %q and %d failures", story, a.Stats().Failures)
		}
	})
}

// The paper preset shows the backup rule alone, with no search for islands to help it.
func TestBackupRule(t *testing.T) {
	replaces := func(t *testing.T, m *mesh, p, failed, successor *player) {
		t.Helper()
		m.run(15 * time.Second)
		if p.bindings.nearest[quadtree.NorthEast].id != failed.id() {
			t.Fatal("the scene is not as intended")
		}
		failed.down = true
		m.run(defaults.FailureTimeout + time.Second)
		if !p.rolesOf(successor).Has(wire.RoleBinding) || p.Stats().Repairs != 1 {
			t.Errorf("the successor has roles %v after %d repairs", p.rolesOf(successor).Names(), p.Stats().Repairs)
		}
	}
	t.Run("an AoI neighbour", func(t *testing.T) {
		m := newMesh(t, Paper)
		replaces(t, m, m.add(100, 100), m.add(110, 110), m.add(130, 130))
	})
	t.Run("a soft-state neighbour", func(t *testing.T) {
		m := newMesh(t, Paper)
		p, failed, soft := m.add(100, 100), m.add(200, 110), m.add(110, 300)
		m.run(5 * time.Second)
		if p.rolesOf(soft) != wire.RoleSoft {
			t.Fatal("the scene is not as intended")
		}
		replaces(t, m, p, failed, soft)
	})
	t.Run("forwarded by the backup neighbour", func(t *testing.T) {
		m := newMesh(t, Paper)
		p, backup := m.add(100, 100), m.add(500, 500)
		m.add(50, 50) // so that p is not alone, which would have it join anew
		failed := m.add(200, 200)
		m.run(5 * time.Second)
		right := m.start(protocol.Config{Position: &geom.Point{X: 400, Y: 400}})
		right.seed = backup
		m.run(15 * time.Second)
		// The others must not be the ones to close the gap.
		right.bindings.backup, backup.bindings.backup = [4]contact{}, [4]contact{}
		replaces(t, m, p, failed, right)
		if !slices.Contains(p.dialled, backup.id()) {
			t.Error("the backup neighbour was not asked")
		}
	})
}

func TestPaperSendsSixPositionsASecondAndAdaptiveOnlyHeartbeats(t *testing.T) {
	for preset, want := range map[string][2]int{Paper: {179, 181}, Adaptive: {10, 12}} {
		m := newMesh(t, preset)
		a, _ := m.add(10, 10), m.add(20, 20)
		a.env.config.Joins = false
		m.players[1].env.config.Joins = false
		before := len(a.hops)
		m.run(30 * time.Second)
		if n := len(a.hops) - before; n < want[0] || n > want[1] {
			t.Errorf("%s sent %d updates in 30 s", preset, n)
		}
	}
}
