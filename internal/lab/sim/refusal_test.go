package sim

import (
	"strings"
	"testing"

	"github.com/quon/quon/internal/lab/experiment"
)

func TestARunFailsWithAMoveThatANodeRefuses(t *testing.T) {
	// The player jumps from the middle of its world over the edge of the smaller one that its node has.
	cramped := func(setting experiment.Setting) experiment.Engine {
		setting.Overlay.World = 600
		return New(setting)
	}
	s := plan(t, "nodes=1", "world.size=1000", "mobility.model=spot", "duration=20s",
		"events=[{at: 1s, teleport: 1}, {at: 2s, teleport: 1}, {at: 3s, teleport: 1}, {at: 4s, teleport: 1}]")
	if _, err := experiment.Run(t.Context(), s, cramped, experiment.Options{}); err == nil || !strings.Contains(err.Error(), "move: ") {
		t.Errorf("got %v", err)
	}
}
