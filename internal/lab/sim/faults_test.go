package sim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

// Faults strike in the first faultsEnd seconds. Then everybody stands still, and the mesh has until settled.
const (
	faultsEnd = 90
	settled   = 240
)

// hiddenBinding is a seed that leaves a node's binding neighbour unknown to all its links. It always runs.
const hiddenBinding = 767

// QUON_TEST_SEEDS=1000 runs the full set.
func TestRandomFaultsEndWithTheNeighboursOfBruteForce(t *testing.T) {
	count, err := strconv.ParseUint(cmp.Or(os.Getenv("QUON_TEST_SEEDS"), "8"), 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	seeds := map[uint64]bool{hiddenBinding: true}
	for seed := range count {
		seeds[seed] = true
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			settings := randomFaults(seed)
			var running *engine
			newEngine := func(s experiment.Setting) experiment.Engine { running = New(s).(*engine); return running }
			run(t, newEngine, func(f score.Frame) {
				switch f.Second.Time {
				case faultsEnd:
					running.freeze(t)
				case settled:
					if faults := compareWithBruteForce(f.Views, f.AoI); len(faults) > 0 {
						t.Errorf("%s\n%s", strings.Join(settings, " "), strings.Join(faults, "\n"))
					}
				}
			}, settings...)
		})
	}
}

func randomFaults(seed uint64) []string {
	rng := rand.New(rand.NewPCG(seed, 7))
	var events []string
	for at := rng.IntN(10); at < faultsEnd-35; at += 1 + rng.IntN(10) {
		switch lasts := 1 + rng.IntN(30); rng.IntN(4) {
		case 0:
			events = append(events, fmt.Sprintf("{at: %ds, crash: %.2f}", at, 0.05+0.35*rng.Float64()))
		case 1:
			events = append(events, fmt.Sprintf("{at: %ds, teleport: %.2f}", at, 0.05+0.5*rng.Float64()))
		case 2:
			events, at = append(events, fmt.Sprintf("{at: %ds, partition: %.2f, for: %ds}", at, 0.1+0.4*rng.Float64(), lasts)), at+lasts
		case 3:
			events, at = append(events, fmt.Sprintf("{at: %ds, loss: %.2f, for: %ds}", at, 0.05+0.4*rng.Float64(), lasts)), at+lasts
		}
	}
	return []string{
		fmt.Sprint("seed=", seed), fmt.Sprint("nodes=", 20+rng.IntN(60)), fmt.Sprint("world.size=", 200+rng.IntN(600)),
		fmt.Sprint("mobility.group_size=", []int{1, 1, 3, 10}[rng.IntN(4)]), "warmup=10s", fmt.Sprintf("duration=%ds", settled),
		"events=[" + strings.Join(events, ", ") + "]",
	}
}

func (e *engine) freeze(t *testing.T) {
	for _, n := range e.nodes {
		if n.driver != nil {
			n.player.Suspend()
			if err := n.driver.Move(n.now(), geom.Motion{Pos: n.driver.Motion(n.now()).Pos}); err != nil {
				t.Error(err)
			}
		}
	}
}

func compareWithBruteForce(views []score.View, aoi float64) (faults []string) {
	// Positions travel in single precision, so a tie within that may go either way.
	const rounding = 1e-3
	for i, v := range views {
		roles := map[wire.ID]wire.Roles{}
		for _, b := range v.Neighbors {
			roles[b.ID] = b.Roles
			if !slices.ContainsFunc(views, func(other score.View) bool { return other.ID == b.ID }) {
				faults = append(faults, fmt.Sprintf("node %d lists a ghost", i))
			}
		}
		var nearest, bound [4]float64
		for j, other := range views {
			dist, q, has := v.Pos.Dist(other.Pos), quadtree.QuadrantOf(v.Pos, other.Pos), roles[other.ID]
			if i == j {
				continue
			}
			// The buffer of players that stand still is well under half the radius.
			if has.Has(wire.RoleAoI) != (dist <= aoi) && (dist <= aoi || dist > 1.5*aoi) {
				faults = append(faults, fmt.Sprintf("node %d has node %d, %.1f m away, as %v", i, j, dist, has.Names()))
			}
			if nearest[q] == 0 || dist < nearest[q] {
				nearest[q] = dist
			}
			if has.Has(wire.RoleBinding) {
				bound[q] = dist
			}
		}
		for q := range nearest {
			if bound[q] < nearest[q] || bound[q] > nearest[q]+rounding {
				faults = append(faults, fmt.Sprintf("node %d is bound at %.1f m in quadrant %d, whose nearest is at %.1f m", i, bound[q], q, nearest[q]))
			}
		}
	}
	return faults
}
