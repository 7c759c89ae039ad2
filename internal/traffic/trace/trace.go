// Package trace reads recorded traffic, from captures and text, and sorts it into flows.
// A capture is streamed twice, so that memory grows with its flows and not with its packets.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/quon/quon/internal/table"
	"github.com/quon/quon/workload/traffic"
)

const (
	maxFlows = 50_000
	// mostBackwards is the share of packets that may be stamped out of order, as merged interfaces cause.
	mostBackwards = 0.1
)

// Options supplies what a file leaves open, and chooses flows.
type Options struct {
	Times     table.TimeOptions
	Direction traffic.Direction // of a text trace that gives none; the client's if empty
	Port      uint16            // of the server in a capture; 0 finds the busiest
	Flow      int               // use only this one of Trace.Flows, counted from 1; 0 uses all of the game's
	// Gaps says that a text trace's times are the gaps before its packets, each since the last row of its flow.
	Gaps bool
	// GapsAcrossFlows says that they are gaps, each since the row above.
	GapsAcrossFlows bool
}

func (o Options) wantsGaps() bool { return o.Gaps || o.GapsAcrossFlows }

// Trace is the flows of a file.
type Trace struct {
	Flows    []*Flow  // most packets first
	Notes    []string // what was taken for granted or left out
	Warnings []string

	options Options
	byIndex []*Flow // in the order of their first packets
	read    func(context.Context, *pass) error
	// hint ends a complaint about the times.
	hint string
}

// Packet is one packet of a flow that is in use.
type Packet struct {
	Flow  *Flow
	Size  int     // of the transport payload
	Gap   float64 // milliseconds since the flow's previous packet
	First bool    // in its flow, so without a gap
}

// pass is one reading of a file.
type pass struct {
	options         Options
	visit           func(flow int, at time.Duration, size int)
	flows           []*Flow
	skipped         map[skipReason]int // packets
	notes, warnings []string
}

func newPass(options Options) *pass { return &pass{options: options, skipped: map[skipReason]int{}} }

func (p *pass) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func (p *pass) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

func (p *pass) addFlow(f *Flow) error {
	if p.flows = append(p.flows, f); len(p.flows) > maxFlows {
		return fmt.Errorf("more than the limit of %d flows: filter the file, or in a capture choose the game's with --port", maxFlows)
	}
	return nil
}

// Survey reads the file once, to measure each flow and find those of the game.
func (f *File) Survey(ctx context.Context, options Options) (*Trace, error) {
	t := &Trace{options: options, read: func(ctx context.Context, p *pass) error { return p.readCapture(ctx, f.Path) }}
	p := newPass(options)
	if f.Table != nil {
		rows, err := readText(f.Table, p)
		if err != nil {
			return nil, err
		}
		t.read = rows.replay
		t.hint = rows.hint
	} else if options.wantsGaps() {
		return nil, fmt.Errorf("%s is a capture, which has times: only a text trace can hold gaps", f.Path)
	}
	p.visit = func(flow int, at time.Duration, size int) { p.flows[flow].add(at, size) }
	if err := t.read(ctx, p); err != nil {
		return nil, err
	}
	for _, reason := range slices.Sorted(maps.Keys(p.skipped)) {
		p.note("packets %s are left out: %d", reason, p.skipped[reason])
	}
	t.byIndex, t.Flows = p.flows, slices.Clone(p.flows)
	slices.SortStableFunc(t.Flows, func(a, b *Flow) int { return cmp.Compare(b.Packets, a.Packets) })
	if err := t.chooseFlows(p); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	t.Notes, t.Warnings = p.notes, p.warnings
	return t, nil
}

func (t *Trace) chooseFlows(p *pass) error {
	chosen := t.options.Flow
	switch {
	case len(t.Flows) == 0:
		return fmt.Errorf("no flow matches (%s)", cmp.Or(strings.Join(append(p.warnings, p.notes...), "; "), "it holds no packets"))
	case chosen < 0 || chosen > len(t.Flows):
		return fmt.Errorf("there is no flow %d: the file has %d", chosen, len(t.Flows))
	}
	main := t.Flows[max(chosen-1, 0)]
	if main.Direction == "" {
		p.note("%q is taken as the server, for having more peers or sending more bytes", findServer(t.Flows, main))
	}
	unused := 0
	for _, f := range t.Flows {
		if f.finish(); f.Transport != main.Transport || chosen > 0 && f != main {
			f.Direction = ""
		}
		if f.Direction == "" {
			unused += f.Packets
		}
	}
	if unused > 0 {
		p.note("packets of other flows are left out: %d", unused)
	}
	return t.checkTimes(p)
}

// checkTimes looks for times that cannot be those of the flows in use.
func (t *Trace) checkTimes(p *pass) error {
	var packets, gaps, backwards, ties int
	for _, f := range t.Flows {
		if f.Direction != "" {
			packets += f.Packets
			gaps += f.Packets - 1
			backwards += f.backwards
			ties += f.ties
		}
	}
	switch {
	case float64(backwards) > mostBackwards*float64(packets):
		return fmt.Errorf("%d of %d packets are earlier than the one before in their flow: sort them by time%s", backwards, packets, t.hint)
	case ties > 0 && ties == gaps:
		return fmt.Errorf("all packets of a flow have the same time%s", t.hint)
	case 2*ties > gaps:
		p.warn("%d of %d gaps are 0, so the times may be too coarse%s", ties, gaps, t.hint)
	}
	if backwards > 0 {
		p.warn("packets that are earlier than the one before in their flow get a gap of 0: %d", backwards)
	}
	return nil
}

// Side returns the flows in use that have a direction, most packets first.
func (t *Trace) Side(d traffic.Direction) []*Flow {
	return slices.DeleteFunc(slices.Clone(t.Flows), func(f *Flow) bool { return f.Direction != d })
}

// Each reads the file again, and visits the packets of the flows in use.
func (t *Trace) Each(ctx context.Context, visit func(Packet)) error {
	clocks, seen := make([]clock, len(t.byIndex)), make([]int, len(t.byIndex))
	p := newPass(t.options)
	p.visit = func(i int, at time.Duration, size int) {
		// A capture that is still being written has grown since the survey.
		if i >= len(t.byIndex) || t.byIndex[i].Direction == "" || seen[i] == t.byIndex[i].Packets {
			return
		}
		seen[i]++
		gap, follows := clocks[i].advance(at)
		visit(Packet{t.byIndex[i], size, gap, !follows})
	}
	return t.read(ctx, p)
}
