package swarm

import (
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/lab/sharedheap"
	"github.com/quon/quon/internal/score"
)

const (
	soakNodes = 300
	// cycle is the seconds from one round of faults to the next. The process is measured at the end of each.
	cycle = 120
	// flat allows for the number of links, which wanders as the players do.
	flat = 1.15
)

// fault returns what is due in a second of the cycle: a crash of a fifth, their replacement, and a partition.
func fault(remote *experiment.Remote, second int) func() error {
	switch {
	case second == 5:
		return func() error { return remote.Crash(0.2) }
	case second >= 15 && second < 35:
		return func() error { return remote.Add(soakNodes / 5 / 20) }
	case second == 50:
		return func() error { return remote.Partition(0.5) }
	case second == 70:
		return remote.Heal
	}
	return nil
}

func TestSoakLeavesHeapAndGoroutinesFlat(t *testing.T) {
	duration, err := time.ParseDuration(os.Getenv("QUON_TEST_SOAK"))
	if err != nil || duration < 3*cycle*time.Second {
		t.Skip("set QUON_TEST_SOAK to a duration of at least 6m")
	}
	plan, err := scenario.Plan("paper", []string{
		"nodes=300", "mobility.group_size=1", "duration=" + duration.String(),
		"traffic.profile=mmorpg", "churn.mean_session=10m", "network.loss=0.02",
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer sharedheap.Tune(soakNodes)()
	empty := liveMegabytes() // tuning adds much to the heap, beside which a leak would look small

	var heaps, goroutines []float64
	var faults errgroup.Group
	remote := experiment.NewRemote()
	res, err := experiment.Run(t.Context(), plan[0].Scenario, New, experiment.Options{Remote: remote, OnSecond: func(f score.Frame) {
		s := f.Second
		if do := fault(remote, int(s.Time)%cycle); do != nil {
			faults.Go(do) // the run takes commands between seconds
		}
		if s.Time <= 0 || int(s.Time)%cycle != 0 {
			return
		}
		heaps, goroutines = append(heaps, liveMegabytes()-empty), append(goroutines, float64(runtime.NumGoroutine()))
		t.Logf("%4.0f s: heap %.0f MB, %.0f goroutines, %d nodes, %.1f AoI neighbours, awareness %.3f",
			s.Time, heaps[len(heaps)-1], goroutines[len(heaps)-1], s.Nodes, s.AoINeighbors, s.Awareness)
		if s.Nodes < soakNodes*0.95 || s.Components != 1 {
			t.Errorf("%d nodes are in %d components, long after the faults", s.Nodes, s.Components)
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if err := faults.Wait(); err != nil {
		t.Error(err)
	}
	t.Logf("%d stuck joining; once stopped, heap %.0f MB and %d goroutines", res.StuckJoining, liveMegabytes()-empty, runtime.NumGoroutine())
	for name, series := range map[string][]float64{"heap, MB": heaps, "goroutines": goroutines} {
		third := len(series) / 3
		if first, last := median(series[:third]), median(series[len(series)-third:]); last > first*flat {
			t.Errorf("%s: %.0f in the first third, %.0f in the last", name, first, last)
		}
	}
}

func liveMegabytes() float64 {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc) / 1e6
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
