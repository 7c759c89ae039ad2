package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/score"
)

var seriesTitles = []string{
	"time_s", "live_nodes", "components", "connectedness", "largest_component", "awareness", "pair_awareness", "aoi_neighbors",
	"effective_aoi_m", "ghosts_per_node", "drift_m", "hop_latency_s", "sent_bytes_mean", "sent_bytes_max", "sent_packets_mean", "sent_packets_max",
	"unscored",
}

func seriesValues(s score.Second) []score.Figure {
	return []score.Figure{
		score.Figure(s.Time), score.Figure(s.Nodes), score.Figure(s.Components),
		s.Connectedness, s.LargestComponent, s.Awareness, s.PairAwareness, s.AoINeighbors,
		s.EffectiveAoI, s.GhostsPerNode, s.Drift, s.HopLatency, s.SentBytes.Mean, s.SentBytes.Max, s.SentPackets.Mean, s.SentPackets.Max,
		s.Unscored,
	}
}

// writeSeries writes a row for each second of each run, after a column for each swept key.
func writeSeries(w io.Writer, runs []Run) error {
	out := csv.NewWriter(w)
	keys, _ := columnsOf(runs[0].Swept)
	_ = out.Write(append(keys, seriesTitles...)) // the writer keeps its first error for Error
	for _, r := range runs {
		for _, second := range r.Result.Series {
			_, row := columnsOf(r.Swept)
			for _, v := range seriesValues(second) {
				row = append(row, csvNumber(v))
			}
			_ = out.Write(row)
		}
	}
	out.Flush()
	return out.Error()
}

// writeMeans writes a row for each combination of a sweep.
func writeMeans(w io.Writer, runs []Run) error {
	groups := groupBySettings(runs)
	titles, _ := columnsOf(groups[0].swept)
	titles = append(titles, "seeds", "caveat")
	for _, f := range figures {
		titles = append(titles, f.key, f.key+".ci95")
	}
	rows := [][]string{titles}
	for _, g := range groups {
		_, row := columnsOf(g.swept)
		row = append(row, strconv.Itoa(len(g.runs)), g.caveat())
		for _, f := range figures {
			e := g.estimate(f)
			row = append(row, csvNumber(e.Mean), csvNumber(e.Margin))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// columnsOf quotes a value that a spreadsheet would run as a formula.
func columnsOf(settings []scenario.Setting) (keys, values []string) {
	for _, s := range settings {
		if strings.IndexAny(s.Value, "=+-@") == 0 {
			s.Value = "'" + s.Value
		}
		keys, values = append(keys, s.Key), append(values, s.Value)
	}
	return keys, values
}

// csvNumber leaves the cell of an unknown figure empty.
func csvNumber(v score.Figure) string {
	if !v.Known() {
		return ""
	}
	return strconv.FormatFloat(float64(v), 'g', 8, 64)
}
