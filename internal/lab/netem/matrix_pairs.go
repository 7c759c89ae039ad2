package netem

import (
	"fmt"
	"slices"

	"github.com/quon/quon/internal/table"
)

var (
	fromTitles  = []string{"from", "source", "src", "origin", "site_a", "site_1"}
	toTitles    = []string{"to", "destination", "dst", "dest", "target", "site_b", "site_2"}
	delayTitles = []string{"rtt", "round_trip", "avg_rtt", "rtt_avg", "mean_rtt", "ping", "latency", "delay", "one_way", "avg", "mean", "median", "ms"}
)

// readCells reads a square table, or a list with a row for each pair of sites.
func readCells(t *table.Table) (m table.Matrix, err error) {
	t, notes := t.WithoutTotals()
	if from, to, listed := siteColumns(t); listed {
		m, err = readPairs(t, from, to)
	} else {
		m, err = t.Matrix()
	}
	m.Notes = append(m.Notes, notes...)
	return m, err
}

// siteColumns finds the two ends of each pair: by their titles, or as two columns of words before one other.
func siteColumns(t *table.Table) (from, to table.Column, found bool) {
	from, hasFrom := t.Find(fromTitles...)
	to, hasTo := t.Find(toTitles...)
	// A square table may have "from" in its corner, and a site named TO.
	if hasFrom && hasTo && !slices.Contains(from.Texts(), to.Name()) {
		return from, to, true
	}
	return t.Column(0), t.Column(1), t.Width() == 3 && holdsWords(t.Column(0)) && holdsWords(t.Column(1))
}

func holdsWords(c table.Column) bool {
	return !slices.ContainsFunc(c.Texts(), func(cell string) bool { return !table.IsLabel(cell) })
}

// delayColumn takes the third of three columns, if it has a unit of time or no title. Otherwise the title must name a delay.
func delayColumn(t *table.Table, from, to table.Column) (table.Column, error) {
	for i := 0; t.Width() == 3 && i < 3; i++ {
		c := t.Column(i)
		unit, err := table.ParseTimeUnit(c.Unit())
		if c != from && c != to && (t.Header() == nil || err == nil && unit != 0) {
			return c, nil
		}
	}
	return t.Require(delayTitles...)
}

func readPairs(t *table.Table, from, to table.Column) (table.Matrix, error) {
	column, err := delayColumn(t, from, to)
	if err != nil {
		return table.Matrix{}, err
	}
	delays, err := t.NumberColumns([]table.Column{column})
	if err != nil {
		return table.Matrix{}, err
	}
	pairs, sites, err := numberSites(t, from, to)
	if err != nil {
		return table.Matrix{}, err
	}
	m := table.Matrix{Title: column.Name(), Unit: column.Unit()}
	m.Notes = []string{fmt.Sprintf("a list of pairs, with the delay in %.60q", column.Name())}
	if m.Cells, err = table.BlankCells(sites); err != nil {
		return table.Matrix{}, fmt.Errorf("%s: %w", t.Name(), err)
	}
	m.Notes = append(m.Notes, t.Ignored()...)
	if repeats := average(m.Cells, pairs, delays[0]); repeats > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("rows that repeat a pair are averaged (%d)", repeats))
	}
	return m, nil
}

// numberSites numbers the sites in the order in which they appear, and returns the two of each row.
func numberSites(t *table.Table, from, to table.Column) (pairs [][2]int, sites int, err error) {
	ends := [2][]string{from.Texts(), to.Texts()}
	numbers := map[string]int{}
	pairs = make([][2]int, t.Len())
	for row := range pairs {
		for end, labels := range ends {
			key := table.LabelKey(labels[row])
			if key == "" {
				return nil, 0, t.Errorf(row, "a pair needs two sites")
			}
			if _, known := numbers[key]; !known {
				numbers[key] = len(numbers)
			}
			pairs[row][end] = numbers[key]
		}
	}
	return pairs, len(numbers), nil
}

// average gives each cell the mean of its measurements, and counts those after a cell's first.
func average(cells [][]float64, pairs [][2]int, delays []float64) (repeats int) {
	counts := make([]int32, len(cells)*len(cells))
	for row, p := range pairs {
		if !(delays[row] > 0) {
			continue
		}
		cell, count := &cells[p[0]][p[1]], &counts[p[0]*len(cells)+p[1]]
		*count++
		if *count == 1 {
			*cell = delays[row]
		} else {
			*cell += (delays[row] - *cell) / float64(*count)
			repeats++
		}
	}
	return repeats
}
