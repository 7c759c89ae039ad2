package fidelity

import (
	"context"
	"math"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/quon/quon/internal/traffic/series"
	"github.com/quon/quon/workload"
	"github.com/quon/quon/workload/traffic"
)

const (
	playFor          = 5 * time.Minute
	maxDistance      = 0.05
	timerErrorMillis = 1
)

func TestReceivedSizesAndGapsFollowEveryProfile(t *testing.T) {
	if os.Getenv("QUON_TEST_LONG") == "" {
		t.Skipf("takes %v on a quiet machine; set QUON_TEST_LONG=1", playFor)
	}
	var profiles []*traffic.Profile
	duels := map[*traffic.Profile][]*duel{}
	var seed uint64
	for _, name := range traffic.Builtins() {
		profile, err := traffic.Load(name)
		check(t, err)
		profiles = append(profiles, profile)
		factory := newFactory(t, name)
		for range duelsNeeded(t, profile) {
			seed++
			duels[profile] = append(duels[profile], newDuel(t, factory, seed))
		}
	}
	t.Logf("%d senders", seed)
	ctx, cancel := context.WithTimeout(t.Context(), playFor)
	defer cancel()
	var playing sync.WaitGroup
	for _, profile := range profiles {
		for _, d := range duels[profile] {
			playing.Go(func() { d.play(ctx, math.MaxInt) })
		}
	}
	t.Logf("a bare ticker beside them has a KS of %.3f, which is what this machine does to any constant gap", tickerDistance(ctx))
	playing.Wait()

	for _, profile := range profiles {
		for _, side := range directions {
			sizes, gaps := actions(duels[profile], side)
			model := modelHeard(t, profile, duels[profile], side)
			size := series.KS(sizes, model.cdf((*traffic.Model).SizeCDF), 0)
			gap := series.KS(gaps, model.cdf((*traffic.Model).GapCDF), timerErrorMillis)
			t.Logf("%-8s %s: %6d actions, KS %.3f for sizes and %.3f for gaps", profile.Name, side, len(sizes), size, gap)
			if len(sizes) == 0 || !(size <= maxDistance && gap <= maxDistance) {
				t.Errorf("%s %s is farther than %v from its model", profile.Name, side, maxDistance)
			}
		}
	}
}

// tickerDistance is the control: the distance of a plain timer, with no player or network, from its period.
func tickerDistance(ctx context.Context) float64 {
	const periodMillis = 50
	ticker := time.NewTicker(periodMillis * time.Millisecond)
	defer ticker.Stop()
	var gaps []float64
	for last := time.Now(); ctx.Err() == nil; {
		<-ticker.C
		now := time.Now()
		gaps, last = append(gaps, float64(now.Sub(last))/float64(time.Millisecond)), now
	}
	return series.KS(gaps, func(millis float64) float64 { return min(max(math.Floor(millis/periodMillis), 0), 1) }, timerErrorMillis)
}

// duelsNeeded gives enough actions that chance alone stays well under maxDistance. The shooters, which are
// the unreliable profiles, need more, because each of their sizes resembles the ones before.
func duelsNeeded(t *testing.T, profile *traffic.Profile) int {
	actions, slowest := 3000.0, 0.0
	if len(profile.Categories) == 0 && !profile.Reliable {
		actions = 30_000
	}
	for _, side := range directions {
		slowest = max(slowest, modelOf(t, profile, side).MeanGap())
	}
	return int(math.Ceil(actions * slowest / float64(playFor.Milliseconds())))
}

// actions puts split actions together again. Gaps are in milliseconds, and taken within a duel.
func actions(duels []*duel, side traffic.Direction) (sizes, gaps []float64) {
	for _, d := range duels {
		size, last := 0, time.Duration(0)
		for _, m := range d.heard[side] {
			if size += len(m.Data); m.continued {
				continue
			}
			sizes = append(sizes, float64(size))
			if last > 0 {
				gaps = append(gaps, float64(m.at-last)/float64(time.Millisecond))
			}
			size, last = 0, m.at
		}
	}
	return sizes, gaps
}

func modelOf(t *testing.T, profile *traffic.Profile, side traffic.Direction) *traffic.Model {
	sized, err := profile.ForMatch(matchSize)
	check(t, err)
	model, err := sized.Model(side)
	check(t, err)
	return model
}

// blend is models with their shares.
type blend map[*traffic.Model]float64

func (b blend) cdf(of func(*traffic.Model, float64) float64) func(float64) float64 {
	return func(x float64) (sum float64) {
		for model, share := range b {
			sum += share * of(model, x)
		}
		return sum
	}
}

// modelHeard weighs the categories of a chain by how much of each was heard: a stay lasts so long that a few
// players in a few minutes do not show the long-run mix.
func modelHeard(t *testing.T, profile *traffic.Profile, duels []*duel, side traffic.Direction) blend {
	if len(profile.Categories) == 0 {
		return blend{modelOf(t, profile, side): 1}
	}
	counter, total := duels[0].factory.Player(1, 0, 0), 0.0
	for _, d := range duels {
		for _, m := range d.heard[side] {
			counter.Receive(0, m.Message)
			total++
		}
	}
	heard, b := counter.TakeTallies(), blend{}
	for _, category := range profile.Categories {
		name := category.Name
		if side == traffic.Server {
			name += workload.ServerSuffix
		}
		if tally := heard[name]; tally != nil {
			b[modelOf(t, category, side)] += float64(tally.CopiesReceived) / total
		}
	}
	return b
}
