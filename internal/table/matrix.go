package table

import (
	"fmt"
	"math"
	"slices"
)

// Matrix is a square table of numbers, with NaN for its blank cells.
type Matrix struct {
	// Cells[i][j] is the number from site i to site j.
	Cells [][]float64
	// Title and Unit are what the corner cell states, as in "rtt (ms)". Either may be empty.
	Title, Unit string
	// Notes tell the user how anything that the file left open was read.
	Notes []string
}

// BlankCells returns the cells of a Matrix of n sites, all NaN.
func BlankCells(n int) ([][]float64, error) {
	if n*n > maxCells {
		return nil, fmt.Errorf("%d sites make more than the limit of %d cells", n, maxCells)
	}
	cells := make([][]float64, n)
	for i := range cells {
		cells[i] = slices.Repeat([]float64{math.NaN()}, n)
	}
	return cells, nil
}

// Matrix reads the table as a square of numbers. A row of labels above it and a column of labels to its left may be
// present; with both, columns are matched to rows by label, and a label on one side only is a site of its own.
func (t *Table) Matrix() (Matrix, error) {
	g := newGrid(t)
	sites, err := g.sites()
	if err != nil {
		return Matrix{}, err
	}
	if err := g.checkLookalikes(); err != nil {
		return Matrix{}, err
	}
	m := Matrix{Notes: slices.Concat(g.notes, sites.notes, t.SkippedLines())}
	m.Title, m.Unit = splitUnit(g.corner)
	if m.Cells, err = BlankCells(sites.count); err != nil {
		return Matrix{}, fmt.Errorf("%s: %w", t.name, err)
	}
	for i := range g.height {
		if err := g.readRow(i, sites.ofColumn, m.Cells[i]); err != nil {
			return Matrix{}, err
		}
	}
	if !m.hasLargeDiagonal() {
		return m, nil
	}
	if sites.unmatched {
		return Matrix{}, fmt.Errorf("%s: no column has the label of a row, and the large diagonal shows that they are not the same sites in order: give each site one label", t.name)
	}
	m.Notes = append(m.Notes, "the diagonal is large, yet is read as the values within each site: check that no row is shifted")
	return m, nil
}

// hasLargeDiagonal is a sign that rows and columns are out of step, since a site is near itself.
func (m Matrix) hasLargeDiagonal() bool {
	var diagonal, others, otherCount float64
	for i, cells := range m.Cells {
		for j, v := range cells {
			if v > 0 && i == j {
				diagonal += v
			} else if v > 0 {
				others += v
				otherCount++
			}
		}
	}
	return diagonal/float64(len(m.Cells)) > others/otherCount/2
}
