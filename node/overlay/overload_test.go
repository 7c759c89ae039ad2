package overlay

import (
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

func TestOnlyRepeatedLongWaitsCountAsOverload(t *testing.T) {
	o := newOverlay(&defaults, protocol.Config{}, new(sink), 0)
	o.NoteWait(time.Minute)
	if o.Step(defaults.UpdateInterval); o.overload.isOverloaded() {
		t.Error("one pause counted")
	}
	for range 5 {
		o.NoteWait(300 * time.Millisecond)
	}
	if o.Step(2 * defaults.UpdateInterval); !o.overload.isOverloaded() {
		t.Error("five long waits did not count")
	}
}

// lagging returns a player of whose six neighbours some send messages that are 700 ms late, five times a second.
func lagging(m *mesh, late int) (p *player, stop func()) {
	p = m.add(100, 100)
	for i := range 6 {
		m.add(105, 100+float64(i))
	}
	m.run(5 * time.Second)
	running := true
	var chatter func()
	chatter = func() {
		for i, other := range m.players[1:7] {
			if m.streamDelay = 0; i < late {
				m.streamDelay = 700 * time.Millisecond
			}
			_ = other.Send(other.clock(), p.id(), []byte("hi"), true)
		}
		if m.streamDelay = 0; running {
			m.after(200*time.Millisecond, chatter)
		}
	}
	chatter()
	m.run(2 * time.Second)
	return p, func() { running = false }
}

// introduce tells p of ten players next to it, and returns how many it dials in two seconds.
func introduce(p *player, batch byte) int {
	var entries []wire.Entry
	for i := range byte(10) {
		entries = append(entries, wire.Entry{
			ID: wire.ID{1, batch, i}, Addr: wire.Addr{255, 255},
			State: wire.State{Motion: geom.Motion{Pos: geom.Point{X: 110, Y: 110}}, Reach: wire.Unlimited},
		})
	}
	before := len(p.dialled)
	p.mesh.players[1].forge(p, wire.Message{Parts: wire.HasOffers, Offers: entries})
	p.mesh.run(2 * time.Second)
	return len(p.dialled) - before
}

func TestDialsSlowDownWhileMostLinksAreLate(t *testing.T) {
	m := newMesh(t, Adaptive)
	p, stop := lagging(m, 6)
	if dials := introduce(p, 1); dials != 1 {
		t.Errorf("%d dials in 2 s with a lag of %v, want 1", dials, p.overload.lag)
	}
	stop()
	m.run(20 * time.Second)
	if dials := introduce(p, 2); dials != 10 {
		t.Errorf("%d dials once the queues had drained, want 10", dials)
	}
}

func TestAMinorityOfLateLinksSlowsNothing(t *testing.T) {
	p, _ := lagging(newMesh(t, Adaptive), 3)
	if dials := introduce(p, 1); dials != 10 {
		t.Errorf("%d dials, want 10", dials)
	}
}

func TestAProbeThatCrossedAMessageGetsNoAnswer(t *testing.T) {
	m := newMesh(t, Adaptive)
	a, b := m.add(10, 10), m.add(20, 20)
	for _, crossed := range []bool{false, true} {
		_ = b.Send(b.clock(), a.id(), nil, false) // so that no heartbeat is due
		m.run(time.Second)
		before := b.env.stats.Messages
		a.forge(b, wire.Message{Update: wire.Update{State: a.sender.state(), Flags: wire.WantsAoI | wire.Probe, Stamp: stampOf(a.clock())}})
		if m.run(oneWay / 2); crossed {
			_ = b.Send(b.clock(), a.id(), nil, false)
		}
		m.run(oneWay)
		if sent := b.env.stats.Messages - before; sent != 1 {
			t.Errorf("crossed %v: %d messages went back, want 1", crossed, sent)
		}
	}
}
