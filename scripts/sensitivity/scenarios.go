package main

import (
	"context"
	"fmt"
	"math"

	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/lab/sim"
	"github.com/quon/quon/internal/score"
)

// shrunk has named scenarios at their own density, but with fewer nodes and seconds. The cheapest come first.
var shrunk = []struct {
	name     string
	settings []string
}{
	{"churn", []string{"nodes=100", "world.size=447", "duration=40s"}},
	{"crash", []string{"nodes=100", "world.size=447", "duration=100s"}},
	{"crowd", []string{"nodes=120", "duration=15s"}},
	{"lossy", []string{"nodes=100", "world.size=447", "duration=40s", "mobility.group_size=5"}},
	{"partition", []string{"nodes=60", "world.size=346"}},
}

// figures are those of a result that a parameter may move.
type figures map[string]float64

// scenarios keeps the figures of the unchanged preset, by name.
type scenarios map[string]figures

// moved names the figure that a change moves most, in the first scenario where it moves any. The simulator is
// deterministic, so any difference is the change's doing, though a small one may not have the same sign in another seed.
func (s *scenarios) moved(ctx context.Context, c change) (string, error) {
	if *s == nil {
		*s = scenarios{}
	}
	for _, run := range shrunk {
		var err error
		if (*s)[run.name] == nil {
			if (*s)[run.name], err = simulate(ctx, run.name, run.settings); err != nil {
				return "", err
			}
		}
		after, err := simulate(ctx, run.name, append([]string{"tuning." + c.String()}, run.settings...))
		if err != nil {
			return "", err
		}
		var most float64
		var moved string
		for name, before := range (*s)[run.name] {
			if by := after[name]/before - 1; math.Abs(by) > math.Abs(most) {
				most = by
				moved = fmt.Sprintf("%s: %s %+.1f%%", run.name, name, 100*by)
			}
		}
		if moved != "" {
			return moved, nil
		}
	}
	return "", nil
}

func simulate(ctx context.Context, name string, settings []string) (figures, error) {
	runs, err := scenario.Plan(name, append([]string{"warmup=15s"}, settings...), nil)
	if err != nil {
		return nil, err
	}
	res, err := experiment.Run(ctx, runs[0].Scenario, sim.New, experiment.Options{})
	if err != nil {
		return nil, err
	}
	return figuresOf(res), nil
}

func figuresOf(res *score.Result) figures {
	return figures{
		"awareness":     float64(res.Awareness),
		"drift":         float64(res.Drift.Mean),
		"bytes":         float64(res.SentBytes.Mean),
		"packets":       float64(res.SentPackets.Mean),
		"join time":     float64(res.Join.Mean),
		"effective AoI": float64(res.EffectiveAoI),
	}
}
