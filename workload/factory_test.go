package workload

import (
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload/mobility"
)

func TestMovementHasTheWiresLimitOnSpeed(t *testing.T) {
	if mobility.MaxSpeed != wire.MaxSpeed {
		t.Errorf("players may move at %v m/s, and the wire carries %v", mobility.MaxSpeed, wire.MaxSpeed)
	}
}

func TestRidersStayWithinTheWiresSpeed(t *testing.T) {
	spec := Spec{Traffic: "mmorpg", World: 1000, Mobility: mobility.Spec{Speed: 160}}
	if _, err := NewFactory(spec); err == nil || !strings.Contains(err.Error(), "ride at 2 times") {
		t.Errorf("error %v", err)
	}
	spec.Mobility.Speed = 159.9
	player := newTestFactory(t, spec).Player(0, 1, 0)
	for now := time.Duration(0); now < time.Minute; now += time.Second {
		player.Teleport(now, player.Motion(now).Pos.Scale(0.1))
		if v := player.Motion(now).Vel; v.Len() > wire.MaxSpeed {
			t.Fatalf("velocity %v", v)
		}
	}
	spec.Mobility = mobility.Spec{Model: mobility.Waypoint, Speed: wire.MaxSpeed}
	newTestFactory(t, spec)
}
