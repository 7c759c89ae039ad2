package overlay

import (
	"fmt"
	"testing"
	"time"

	"github.com/quon/quon/node/protocol"
)

func checkJoined(t *testing.T, world float64, players ...*player) {
	t.Helper()
	for i, p := range players {
		if size, _ := p.World(); size != world || !p.Ready() || p.Stats().Neighbors == 0 {
			t.Errorf("player %d has a world of %v m and %d neighbours; ready: %v", i, size, p.Stats().Neighbors, p.Ready())
		}
	}
}

func TestAPlayerThatWaitsForItsSeedTakesNoWorldFromACaller(t *testing.T) {
	for name, config := range map[string]protocol.Config{"with another world": {World: 300, AoI: 30}, "with none": {}} {
		t.Run(name, func(t *testing.T) {
			m := newMesh(t, Adaptive)
			seed := m.start(protocol.Config{World: 200, AoI: 20})
			seed.paused = true
			waiting := m.startVia(seed, protocol.Config{})
			caller := m.startVia(waiting, config)
			m.run(20 * time.Second)
			if size, _ := waiting.World(); size != 0 {
				t.Errorf("it took a world of %v m", size)
			}
			seed.resume()
			m.run(15 * time.Second)
			checkJoined(t, 200, waiting)
			if config.World == 0 {
				checkJoined(t, 200, caller)
			}
		})
	}
}

func TestAPlayerThatWaitsForItsSeedDoesNotJoinItsCallers(t *testing.T) {
	m := newMesh(t, Adaptive)
	world := protocol.Config{World: 1000, AoI: 50}
	seed := m.start(world)
	seed.paused = true
	waiting := m.startVia(seed, world)
	for range 12 {
		m.startVia(waiting, world)
	}
	m.run(time.Minute)
	if waiting.Joined() {
		t.Error("it has joined, though its only join address is down")
	}
	seed.resume()
	m.run(10 * time.Second)
	checkJoined(t, 1000, m.players...)
}

func TestJoinersThatHaveOnlyEachOtherFormAMesh(t *testing.T) {
	for _, ring := range []int{2, 3, 5} {
		t.Run(fmt.Sprint("a ring of ", ring), func(t *testing.T) {
			m := newMesh(t, Adaptive)
			absent := m.start(protocol.Config{})
			for range ring {
				m.start(protocol.Config{})
			}
			absent.down = true
			joiners := m.players[1:]
			for i, p := range joiners {
				p.seed = joiners[(i+1)%ring]
			}
			m.run(time.Duration(ring) * 6 * time.Second)
			checkJoined(t, protocol.DefaultWorld, joiners...)
		})
	}
	t.Run("behind one name", func(t *testing.T) {
		m := newMesh(t, Adaptive)
		absent := m.start(protocol.Config{})
		for range 30 {
			m.start(protocol.Config{})
		}
		absent.down = true
		joiners := m.players[1:]
		for range 30 {
			for i, p := range joiners {
				p.seed = joiners[(i+1+m.rng.IntN(len(joiners)-1))%len(joiners)]
			}
			m.run(time.Second)
		}
		checkJoined(t, protocol.DefaultWorld, joiners...)
		m.checkViews()
	})
}

func TestSavedContactsWaitUntilTheJoinAddressesHaveFailed(t *testing.T) {
	m := newMesh(t, Adaptive)
	old := m.start(protocol.Config{World: 300, AoI: 30})
	seed := m.start(protocol.Config{World: 200, AoI: 20})
	seed.down = true
	p := m.startVia(seed, protocol.Config{})
	p.Remember(old.id(), old.addr)
	m.run(5 * time.Second)
	if size, _ := p.World(); size != 0 {
		t.Errorf("it took a world of %v m while its join address might yet answer", size)
	}
	m.run(8 * time.Second)
	checkJoined(t, 300, p)
}
