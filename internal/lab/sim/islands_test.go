package sim

import (
	"fmt"
	"testing"

	"github.com/quon/quon/internal/score"
)

// Players that stand still never meet by chance, so only their contacts can join the survivors.
func TestStandingSurvivorsOfAMassCrashFormOneMesh(t *testing.T) {
	const healedBy = 30
	for _, warmup := range []string{"12s", "1m"} {
		for seed := 1; seed <= 10; seed++ {
			t.Run(fmt.Sprintf("after %s in seed %d", warmup, seed), func(t *testing.T) {
				t.Parallel()
				largest := 0.0
				run(t, New, func(f score.Frame) { largest = float64(f.Second.LargestComponent) },
					fmt.Sprint("seed=", seed), "nodes=200", "mobility.model=none", "warmup="+warmup,
					fmt.Sprintf("duration=%ds", healedBy), "events=[{at: 1s, crash: 0.9}]")
				if largest < 1 {
					t.Errorf("after %d s the largest part holds %.0f%% of the survivors", healedBy, 100*largest)
				}
			})
		}
	}
}
