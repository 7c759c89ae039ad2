package fit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quon/quon/internal/traffic/trace"
	"github.com/quon/quon/workload/traffic"
)

// Direction sums up the flows that one side of a profile was fitted to.
type Direction struct {
	Direction traffic.Direction `json:"direction"`
	Flows     int               `json:"flows"`
	Packets   int               `json:"packets"`
	MeanSize  float64           `json:"mean_size_bytes"`
	Lag1      float64           `json:"lag1_autocorrelation"` // within flows, averaged by packets
	Markov    *traffic.Markov   `json:"markov,omitempty"`
}

// minPackets is the fewest packets of a direction from which a side is fitted.
const minPackets = 2

func (r *Result) fitTraffic(ctx context.Context, source *trace.File, options trace.Options) error {
	t, err := source.Survey(ctx, options)
	if err != nil {
		return err
	}
	r.Flows, r.Notes, r.Warnings = t.Flows, t.Notes, t.Warnings
	sides := map[traffic.Direction]*side{traffic.Client: newSide(), traffic.Server: newSide()}
	if err := t.Each(ctx, func(p trace.Packet) { sides[p.Flow.Direction].add(p) }); err != nil {
		return err
	}
	file := newFile(source.Path)
	for _, d := range []traffic.Direction{traffic.Client, traffic.Server} {
		flows := t.Side(d)
		if len(flows) == 0 || flows[0].Packets < minPackets {
			continue
		}
		r.warnOfLimits(d, flows)
		summary := summarise(d, flows)
		side := sides[d].fit(summary.Lag1)
		summary.Markov = side.Markov
		r.Directions = append(r.Directions, summary)
		if d == traffic.Client {
			file.Client = side
		} else {
			file.Server = side
		}
		basis := fmt.Sprintf("measured (%d packets)", summary.Packets)
		file.Basis[string(d)+".size_bytes"], file.Basis[string(d)+".gap_ms"] = basis, basis
		if side.Markov != nil {
			file.Basis[string(d)+".markov"] = basis
		}
		if transport := flows[0].Transport; transport != "" {
			file.Reliable, file.Basis["reliable"] = new(transport == "tcp"), "measured (the game uses "+strings.ToUpper(transport)+")"
		}
	}
	if len(r.Directions) == 0 {
		return fmt.Errorf("%s: no flow has the %d packets that make a gap", source.Path, minPackets)
	}
	r.file = file
	return nil
}

// warnOfLimits tells of values that a profile cannot hold.
func (r *Result) warnOfLimits(d traffic.Direction, flows []*trace.Flow) {
	if slices.ContainsFunc(flows, func(f *trace.Flow) bool { return f.Size.Max > traffic.MaxSize }) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s sizes over %d B are fitted as that", d, traffic.MaxSize))
	}
	if slices.ContainsFunc(flows, func(f *trace.Flow) bool { return f.Gap.Max > traffic.MaxGapMillis }) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s gaps over %v are fitted as that", d, traffic.MaxGapMillis*time.Millisecond))
	}
}

func summarise(d traffic.Direction, flows []*trace.Flow) Direction {
	summary := Direction{Direction: d, Flows: len(flows)}
	for _, f := range flows {
		summary.Packets += f.Packets
	}
	for _, f := range flows {
		share := float64(f.Packets) / float64(summary.Packets)
		summary.MeanSize += share * f.Size.Mean
		summary.Lag1 += share * f.Lag1
	}
	return summary
}
