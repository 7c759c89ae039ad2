package overlay

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/node/protocol"
)

func (p *player) ownEvents() (kinds []protocol.EventKind) {
	for _, e := range p.events {
		if e.Kind == protocol.Isolated || e.Kind == protocol.Connected {
			kinds = append(kinds, e.Kind)
		}
	}
	return kinds
}

func TestIsolationIsToldOnceAndLeavesNoEstimate(t *testing.T) {
	inBothPresets(t, func(t *testing.T, m *mesh) {
		first := m.add(10, 10)
		var events []protocol.EventKind
		check := func(when string, cause error, estimates bool) {
			t.Helper()
			s := first.Stats()
			if !errors.Is(first.Isolation(), cause) || !slices.Equal(first.ownEvents(), events) || !first.Ready() {
				t.Errorf("%s: isolation %v, events %v, ready %v", when, first.Isolation(), first.ownEvents(), first.Ready())
			}
			if s.HasEstimate != estimates || (s.AwarenessEstimate > 0) != estimates {
				t.Errorf("%s: an estimate of %v, known: %v", when, s.AwarenessEstimate, s.HasEstimate)
			}
		}
		check("before anybody joins", nil, false)
		second := m.add(900, 900)
		check("with a far neighbour", nil, true)

		second.down = true
		m.run(time.Minute)
		events = append(events, protocol.Isolated)
		check("after its crash", errLastFellSilent, false)
		if counted := first.Stats().ReadyTime; counted > 10*time.Second {
			t.Errorf("the estimate rests on %v, most of it alone", counted)
		}

		third := m.add(20, 20)
		events = append(events, protocol.Connected)
		check("with a new neighbour", nil, true)

		third.Leave(third.clock())
		m.run(time.Second)
		events = append(events, protocol.Isolated)
		check("after its goodbye", errLastLeft, false)
	})
}
