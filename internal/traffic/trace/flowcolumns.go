package trace

import (
	"github.com/quon/quon/internal/table"
	"github.com/quon/quon/workload/traffic"
)

// findDirections takes the column with such a title, or else one that mostly holds the words for directions.
func findDirections(t *table.Table, p *pass) []string {
	if column, ok := t.Find(directionTitles...); ok {
		return column.Texts()
	}
	if hasEnds(t) {
		return nil
	}
	const sampled = 500
	rows := make([]int, min(t.Len(), sampled))
	for i := range rows {
		rows[i] = i
	}
	sender, _ := t.Find(fromTitles...)
	for column, cells := range t.SampleUnread(rows) {
		counts := map[traffic.Direction]int{}
		for _, cell := range cells {
			counts[directionOf(cell)]++
		}
		both := counts[traffic.Client] > 0 && counts[traffic.Server] > 0
		// A few other words are slips, which are refused with their line.
		if 2*counts[""] < len(cells) && (both || column == sender) {
			p.note("column %.60q is taken as the direction", column.Name())
			return column.Texts()
		}
	}
	return nil
}

func hasEnds(t *table.Table) bool {
	_, hasFrom := t.Find(fromTitles...)
	_, hasTo := t.Find(toTitles...)
	return hasFrom && hasTo
}

// readConnections names the clients of a table that has neither a column of them nor both ends.
func readConnections(t *table.Table, directions []string, names *Names, p *pass) ([]string, error) {
	column, ok := t.Find(connectionTitles...)
	if !ok && directions == nil {
		column, ok = t.Find(fromTitles...)
	}
	if !ok {
		return nil, nil
	}
	p.note("column %.60q is taken as the client", column.Name())
	return names.Read(t, column)
}
