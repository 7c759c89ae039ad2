package table

import (
	"fmt"
	"slices"
)

// noSite is the site of a column of totals or remarks.
const noSite = -1

// statistics title the columns that describe a row, beside those of IsTotal.
var statistics = []string{"min", "minimum", "max", "maximum", "std", "stdev", "stddev", "count"}

// sites numbers the sites of a matrix: first those of its rows, in order, and then those that only have a column.
type sites struct {
	count    int
	ofColumn []int
	// unmatched is set if both sides have labels, and none is on both.
	unmatched bool
	notes     []string
}

func (g *grid) sites() (sites, error) {
	if err := g.checkLabelPlace(); err != nil {
		return sites{}, err
	}
	if g.rowLabels == nil || g.columnLabels == nil {
		return g.sitesInOrder()
	}
	if g.width > len(g.columnLabels) {
		return sites{}, fmt.Errorf("%s has %d columns of numbers under %d labels: label the corner and every column", g.table.name, g.width, len(g.columnLabels))
	}
	sameKey := func(a, b string) bool { return LabelKey(a) == LabelKey(b) }
	if slices.EqualFunc(g.rowLabels, g.columnLabels, sameKey) {
		return g.sitesInOrder()
	}
	if shared(g.rowLabels, g.columnLabels) > 0 {
		return g.sitesByLabel()
	}
	s, err := g.sitesInOrder()
	s.unmatched = true
	s.notes = []string{"no column has the label of a row, so the columns are taken in the order of the rows"}
	return s, err
}

func (g *grid) sitesInOrder() (sites, error) {
	if g.width != g.height && (g.width != g.height-1 || !g.isTriangle()) {
		return sites{}, fmt.Errorf("%s is not square: it has %d rows and %d columns of numbers; a list of pairs needs a header such as from,to,rtt",
			g.table.name, g.height, g.width)
	}
	s := sites{count: g.height}
	for site := range g.height {
		s.ofColumn = append(s.ofColumn, site)
	}
	return s, nil
}

func (g *grid) sitesByLabel() (sites, error) {
	rows, err := indexLabels(g.rowLabels, "row")
	if err != nil {
		return sites{}, fmt.Errorf("%s: %w", g.table.name, err)
	}
	columns, err := indexLabels(g.columnLabels, "column")
	if err != nil {
		return sites{}, fmt.Errorf("%s: %w", g.table.name, err)
	}
	s := sites{count: g.height}
	valueInRow, valueInColumn := g.findValues()
	var skipped, onlyColumns, onlyRows []string
	for j, label := range g.columnLabels {
		site, hasRow := rows[LabelKey(label)]
		switch {
		case IsTotal(label) || !hasRow && (!valueInColumn[j] || slices.Contains(statistics, fold(label))):
			site = noSite
			skipped = append(skipped, label)
		case !hasRow:
			site = s.count
			s.count++
			onlyColumns = append(onlyColumns, label)
		}
		s.ofColumn = append(s.ofColumn, site)
	}
	for i, label := range g.rowLabels {
		if _, hasColumn := columns[LabelKey(label)]; hasColumn {
			continue
		}
		if !valueInRow[i] {
			return sites{}, g.table.Errorf(g.first+i, "%.60q has neither a number nor a column: remove the row", label)
		}
		onlyRows = append(onlyRows, label)
	}
	s.note("columns skipped as totals or remarks: ", skipped)
	s.note("sites with a row but no column: ", onlyRows)
	s.note("sites with a column but no row: ", onlyColumns)
	return s, nil
}

func (s *sites) note(what string, labels []string) {
	if len(labels) > 0 {
		s.notes = append(s.notes, what+ListLabels(labels))
	}
}

func indexLabels(labels []string, side string) (map[string]int, error) {
	index := map[string]int{}
	for i, label := range labels {
		if label == "" {
			return nil, fmt.Errorf("%s %d of the numbers has no label", side, i+1)
		}
		if _, taken := index[LabelKey(label)]; taken {
			return nil, fmt.Errorf("two %ss are labelled %.60q: rename one", side, label)
		}
		index[LabelKey(label)] = i
	}
	return index, nil
}

// shared counts the labels of b that are in a too.
func shared(a, b []string) (count int) {
	inA := map[string]bool{}
	for _, label := range a {
		inA[LabelKey(label)] = label != ""
	}
	for _, label := range b {
		if inA[LabelKey(label)] {
			count++
		}
	}
	return count
}
