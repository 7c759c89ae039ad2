package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

const (
	// cellTrial is the most that is measured of each cell size.
	cellTrial = 5 * time.Second
	// awarenessSlack is how much awareness a cheaper cell size may give up.
	awarenessSlack = 0.005
	maxNodes       = 5000
	maxRuns        = 100
	minCell        = 10
)

// plan is what the command line asks for.
type plan struct {
	systems          []string
	groups           []int
	cells            []float64
	nodes, runs      int
	seed             uint64
	warmup, duration time.Duration
}

func (p plan) trial(system string, group int) trial {
	return trial{System: system, Nodes: p.nodes, Group: group, Seed: p.seed, Warmup: p.warmup.Seconds(), Duration: p.duration.Seconds()}
}

func (p plan) validate() (err error) {
	check := func(ok bool, problem string) {
		if !ok {
			err = errors.Join(err, errors.New(problem))
		}
	}
	check(p.nodes >= 2 && p.nodes <= maxNodes, fmt.Sprintf("--nodes is %d; it must be 2 to %d", p.nodes, maxNodes))
	check(p.runs >= 1 && p.runs <= maxRuns, fmt.Sprintf("--runs is %d; it must be 1 to %d", p.runs, maxRuns))
	check(len(p.systems) > 0, "--systems is empty")
	for _, d := range []time.Duration{p.warmup, p.duration} {
		check(d >= time.Second && d%time.Second == 0, fmt.Sprintf("--warmup and --duration must be whole seconds, at least 1s, not %v", d))
	}
	for _, system := range p.systems {
		check(slices.Contains(systems, system), fmt.Sprintf("--systems has %q; the systems are %v", system, systems))
	}
	for _, cell := range p.cells {
		check(cell >= minCell && cell <= 1e6, fmt.Sprintf("--cells has %v; a cell must be %d to 1000000 m wide", cell, minCell))
	}
	for _, group := range p.groups {
		check(group >= 1 && group <= p.nodes, fmt.Sprintf("--groups has %d; a group size must be 1 to --nodes", group))
		if err == nil {
			_, err = p.trial(adaptive, group).scenario()
		}
	}
	return err
}

// run fills in the report as it goes, so that an interrupted run keeps what it has.
func (p plan) run(ctx context.Context, r *report, progress io.Writer) error {
	try := func(t trial, log *[]outcome) error {
		o, err := t.runInChild(ctx)
		if err == nil {
			*log = append(*log, o)
			fmt.Fprintf(progress, "group size %d, seed %d, %s: %.2f cores, %.2f kB/s per node, awareness %.4f\n",
				o.Group, o.Seed, o.label(), o.CPU*float64(o.Nodes)/1e3, o.Bytes, o.Awareness)
		}
		return err
	}
	for _, group := range p.groups {
		var trials []trial
		for _, system := range p.systems {
			t, err := p.withBestCell(p.trial(system, group), r, try)
			if err != nil {
				return err
			}
			trials = append(trials, t)
		}
		// The systems take turns, so that a slow minute of the machine does not fall on one alone.
		for run := range p.runs {
			for _, t := range trials {
				t.Seed += uint64(run)
				if err := try(t, &r.Runs); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p plan) withBestCell(t trial, r *report, try func(trial, *[]outcome) error) (trial, error) {
	if !usesCells(t.System) {
		return t, nil
	}
	if t.Cell = p.cells[0]; len(p.cells) == 1 {
		return t, nil
	}
	short := t
	short.Duration = min(t.Duration, cellTrial.Seconds())
	for _, short.Cell = range p.cells {
		if err := try(short, &r.CellTrials); err != nil {
			return t, err
		}
	}
	t.Cell = bestCell(r.CellTrials[len(r.CellTrials)-len(p.cells):])
	return t, nil
}

// bestCell is the size that sends the fewest bytes, of those within awarenessSlack of the best awareness.
// Overloaded trials count only if all are.
func bestCell(trials []outcome) float64 {
	fit := slices.DeleteFunc(slices.Clone(trials), func(o outcome) bool { return o.Overloaded })
	if len(fit) == 0 {
		fit = slices.Clone(trials)
	}
	best := slices.MaxFunc(fit, func(a, b outcome) int { return cmp.Compare(a.Awareness, b.Awareness) })
	fit = slices.DeleteFunc(fit, func(o outcome) bool { return o.Awareness < best.Awareness-awarenessSlack })
	return slices.MinFunc(fit, func(a, b outcome) int { return cmp.Compare(a.Bytes, b.Bytes) }).Cell
}
