package overlay

import (
	"fmt"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// swallowJoins links p to everybody, so that every hop finds it the best. It acknowledges joins, and passes none on.
func (p *player) swallowJoins() {
	p.tamper = func(m *wire.Message) {
		m.Parts &^= wire.HasSeek | wire.HasAnswer
		m.Update.Flags |= wire.WantsAoI
	}
	for _, other := range p.mesh.players {
		if other != p && !p.Linked(other.id()) {
			p.connect(other, func() {})
		}
	}
	p.mesh.run(time.Second)
	for _, linked := range p.table.linked {
		linked.needed = time.Hour
	}
}

func TestAPeerThatSwallowsJoinsDelaysThemOnlyOnce(t *testing.T) {
	// On the spot it costs the wait of one copy, and elsewhere in the AoI that of one attempt.
	for offset, limit := range map[float64]time.Duration{1: 3 * time.Second, 8: 5 * time.Second, 30: 5 * time.Second} {
		t.Run(fmt.Sprint(offset, " m from the spot"), func(t *testing.T) {
			m := newMesh(t, Adaptive)
			for x := 100.0; x <= 400; x += 30 {
				m.add(x, 500+x/100)
			}
			spot := geom.Point{X: 440, Y: 500}
			m.add(spot.X+offset, spot.Y).swallowJoins()
			joiner := m.start(protocol.Config{Position: &spot})
			m.run(limit)
			if !joiner.Ready() {
				t.Fatalf("not ready after %v", limit)
			}
			m.checkViews()
		})
	}
}
