package experiment_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/lab/sim"
)

type countingEngine struct {
	experiment.Engine
	starts *int
}

func (e countingEngine) Start(b experiment.NodeConfig) (experiment.Node, error) {
	*e.starts++
	return e.Engine.Start(b)
}

func TestPlayersLogOutAsTheirProfileSaysUnlessTheScenarioSetsChurn(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "brief.yaml")
	text := "version: 1\nname: brief\nplay_time_s: 4\nclient: {size_bytes: 40, gap_ms: 500}\n"
	if err := os.WriteFile(profile, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	// In 20 s, each of 10 places is taken once and then every 4 s.
	for setting, want := range map[string][2]int{"churn.graceful=1": {55, 60}, "churn.mean_session=0s": {10, 10}, "churn.mean_session=10h": {10, 11}} {
		plan, err := scenario.Plan("", []string{"nodes=10", "warmup=0s", "duration=20s", "traffic.profile=" + profile, setting}, nil)
		if err != nil {
			t.Fatal(err)
		}
		starts := 0
		engine := func(s experiment.Setting) experiment.Engine { return countingEngine{sim.New(s), &starts} }
		if _, err := experiment.Run(t.Context(), plan[0].Scenario, engine, experiment.Options{}); err != nil {
			t.Fatal(err)
		}
		if starts < want[0] || starts > want[1] {
			t.Errorf("%s: %d players started, want %d to %d", setting, starts, want[0], want[1])
		}
	}
}
