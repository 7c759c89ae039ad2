package swarm

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/sim"
	"github.com/quon/quon/node/protocol"
)

func TestATraceFollowsACrashFromPlayerToPlayer(t *testing.T) {
	type line struct {
		Time   float64 `json:"time_s"`
		Player string
		protocol.Line
	}
	s := plan(t, "nodes=4", "world.size=30", "warmup=4s", "duration=10s", "events=[{at: 2s, crash: 0.25}]")
	for name, engine := range engines {
		var trace bytes.Buffer
		synctest.Test(t, func(t *testing.T) {
			if _, err := experiment.Run(t.Context(), s, engine, experiment.Options{Trace: &trace}); err != nil {
				t.Fatal(err)
			}
		})
		lastLine := map[string]float64{}
		droppedBy := map[string][]string{}
		for text := range bytes.Lines(trace.Bytes()) {
			var l line
			if err := json.Unmarshal(text, &l); err != nil {
				t.Fatal(err)
			}
			lastLine[l.Player] = l.Time
			if l.Action == protocol.Dropped && l.Time > 2 && *l.Silence > 2 && len(l.Roles) > 0 {
				droppedBy[l.Peer] = append(droppedBy[l.Peer], l.Player)
			}
		}
		if len(droppedBy) != 1 || len(lastLine) != 4 {
			t.Errorf("%s: of %d players, these were dropped: %v", name, len(lastLine), droppedBy)
		}
		for crashed, by := range droppedBy {
			if last, named := lastLine[crashed]; !named || last > 2 || len(by) != 3 {
				t.Errorf("%s: %s last spoke at %v, and was dropped by %v", name, crashed, last, by)
			}
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestATraceThatCannotBeWrittenFailsTheRun(t *testing.T) {
	if _, err := experiment.Run(t.Context(), plan(t, "nodes=1"), sim.New, experiment.Options{Trace: fullDisk{}}); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}
