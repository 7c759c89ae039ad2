package table

import (
	"math"
	"slices"
	"strings"
)

// grid is where a matrix's numbers and labels lie in a table.
type grid struct {
	table *Table
	// first is the first row of numbers, and left the first column of them.
	first, left   int
	height, width int
	corner        string
	// Either kind of label is nil if the table has none.
	rowLabels, columnLabels []string
	notes                   []string
}

func newGrid(t *Table) *grid {
	g := &grid{table: t, columnLabels: t.header.cells}
	if g.columnLabels == nil {
		g.findNumberedLabels()
	}
	g.height = t.Len() - g.first
	var starts []string
	for i := g.first; i < t.Len(); i++ {
		g.width = max(g.width, t.rows.width(i))
		starts = append(starts, t.rows.cell(i, 0))
	}
	top := g.columnLabels
	if IsLabel(starts[0]) && IsLabel(starts[g.height-1]) || len(top) == g.height+1 || top != nil && (top[0] == "" || g.first > 0) {
		g.rowLabels = starts
		g.left = 1
		g.width--
	}
	// A line with too few cells to label the columns is a title.
	if g.left == 0 && top != nil && len(top) < g.width {
		t.skipped.add(t.header.line, strings.Join(top, ", "))
	}
	if g.left == 1 && top != nil && g.hasCorner() {
		g.corner = top[0]
		g.columnLabels = top[1:]
	}
	return g
}

// hasCorner is false for a header that starts with the first column's label, as R writes it.
func (g *grid) hasCorner() bool {
	top := g.columnLabels
	if shared(top[:1], g.rowLabels) > 0 {
		return len(top) > max(g.height, g.width)
	}
	return len(top) != g.width || shared(top, g.rowLabels) > 0
}

// findNumberedLabels tells a first row and column of mostly the same whole numbers, beside a corner that is none. A
// symmetric matrix with a blank diagonal looks alike, so there the numbers must also count from 0 or 1.
func (g *grid) findNumberedLabels() {
	t := g.table
	top, side := t.rows.cells(0), t.Column(0).Texts()[1:]
	if len(top) < 3 || len(side) < 2 || isValue(top[0]) || 2*shared(top[1:], side) <= len(side) || slices.ContainsFunc(top, isFraction) {
		return
	}
	counts := slices.Equal(top[1:3], []string{"0", "1"}) || slices.Equal(top[1:3], []string{"1", "2"})
	if isBlank(top[0]) && !counts && g.hasBlankDiagonal() {
		g.notes = append(g.notes, "the first row and column are read as values: if they are labels, write a title in the corner")
		return
	}
	g.notes = append(g.notes, "the first row and column are read as labels: if they are values, write 0.0 in the corner")
	g.first = 1
	g.columnLabels = top
}

func isFraction(cell string) bool {
	n, ok := readNumber(cell)
	return ok && (n.point != math.Trunc(n.point) || !n.byPoint && n.comma != math.Trunc(n.comma))
}

// checkLabelPlace refuses row labels that are not in the first column.
func (g *grid) checkLabelPlace() error {
	cells := g.table.rows.cells(g.first)
	if i := slices.IndexFunc(cells, IsLabel); i > 0 && g.table.header.cells != nil && IsLabel(g.table.rows.cell(g.table.Len()-1, i)) {
		return g.table.Errorf(g.first, "column %d holds labels, such as %.60q: move it to the front", i+1, cells[i])
	}
	return nil
}

// findValues reports which rows and which labelled columns hold any value.
func (g *grid) findValues() (inRow, inColumn []bool) {
	inRow, inColumn = make([]bool, g.height), make([]bool, len(g.columnLabels))
	for i := range inRow {
		for j, cell := range g.table.rows.cells(g.first + i)[g.left:] {
			if (!inRow[i] || !inColumn[j]) && isValue(cell) {
				inRow[i] = true
				inColumn[j] = true
			}
		}
	}
	return inRow, inColumn
}

func (g *grid) hasBlankDiagonal() bool {
	for i := range g.table.Len() {
		if !isBlank(g.table.rows.cell(i, i)) {
			return false
		}
	}
	return true
}

// isTriangle is true for a lower triangle, whose last column may be blank throughout.
func (g *grid) isTriangle() bool { return g.table.rows.width(g.first) <= g.left+1 }

// readRow puts the number in each column at that column's site.
func (g *grid) readRow(i int, siteOf []int, into []float64) error {
	t := g.table
	r := row{cells: t.rows.cells(g.first + i)}
	// Between spaces, nothing shows which cell of a short row is the blank one.
	if cells := len(r.cells) - g.left; cells < len(siteOf) && !g.isTriangle() && t.separator == spaces {
		return t.Errorf(g.first+i, "%d cells in a row of %d: write 0 for a missing one", cells, len(siteOf))
	}
	for column, site := range siteOf {
		if site == noSite {
			continue
		}
		cell := r.cell(g.left + column)
		var err error
		if into[site], err = t.optionalNumber(cell); err != nil {
			return t.Errorf(g.first+i, "column %d: %.60q %w", g.left+column+1, cell, err)
		}
	}
	return nil
}
