package table

import (
	"fmt"
	"math"
	"slices"
)

// Matrix is a square table of numbers, with NaN for its blank cells.
type Matrix struct {
	// Cells[i][j] is the number in row i and column j.
	Cells [][]float64
	// Unit is the one that the corner cell states, as in "rtt (ms)". It is empty if there is none.
	Unit string
}

// Matrix reads the table as a square of numbers. A row of labels above it and a column of labels to its left may be
// present; with both, columns are matched to rows by label if the labels are the same.
func (t *Table) Matrix() (Matrix, error) {
	first, top := 0, t.header.cells
	if top == nil && t.hasNumberedHosts() {
		first, top = 1, t.rows.cells(0)
	}
	n, width := t.Len()-first, 0
	for i := range n {
		width = max(width, t.rows.width(first+i))
	}
	left := 0
	if isLabel(t.rows.cell(first, 0)) && isLabel(t.rows.cell(t.Len()-1, 0)) || len(top) == n+1 {
		left = 1
	}
	// The last column of a lower triangle may be blank throughout.
	triangle := t.rows.width(first) <= left+1
	if columns := width - left; columns != n && (columns != n-1 || !triangle) {
		return Matrix{}, fmt.Errorf("%s is not square: it has %d rows and %d columns of numbers", t.name, n, columns)
	}
	if n*n > maxCells {
		return Matrix{}, fmt.Errorf("%s: more than the limit of %d cells", t.name, maxCells)
	}
	m := Matrix{Cells: make([][]float64, n)}
	if len(top) == n+1 {
		_, m.Unit = splitUnit(top[0])
		top = top[1:]
	}
	order := t.columnOrder(top, first)
	for i := range n {
		r := row{cells: t.rows.cells(first + i)}
		// Between spaces, nothing shows which cell of a short row is the blank one.
		if cells := len(r.cells) - left; cells < n && !triangle && t.spaced {
			return Matrix{}, t.Errorf(first+i, "%d cells in a row of %d: write 0 for a missing one", cells, n)
		}
		m.Cells[i] = make([]float64, n)
		for j, column := range order {
			var err error
			if cell := r.cell(left + column); isBlank(cell) {
				m.Cells[i][j] = math.NaN()
			} else if m.Cells[i][j], err = t.number(cell); err != nil {
				return Matrix{}, t.Errorf(first+i, "column %d: %.60q %w", left+column+1, cell, err)
			}
		}
	}
	return m, nil
}

func isLabel(cell string) bool { return !isValue(cell) && !isBlank(cell) }

// hasNumberedHosts tells a first row and column of the same numbers beside a corner that is none. A symmetric matrix
// with a blank diagonal looks alike, so there the numbers must also count from 0 or 1.
func (t *Table) hasNumberedHosts() bool {
	top := t.rows.cells(0)
	if len(top) < 3 || len(top) != t.Len() || isValue(top[0]) {
		return false
	}
	if isBlank(t.rows.cell(1, 1)) && !slices.Equal(top[1:3], []string{"0", "1"}) && !slices.Equal(top[1:3], []string{"1", "2"}) {
		return false
	}
	for i := 1; i < len(top); i++ {
		if top[i] != t.rows.cell(i, 0) {
			return false
		}
	}
	return true
}

// columnOrder returns, for each row from the first, the column with its label; or the file's order if the labels differ.
func (t *Table) columnOrder(top []string, first int) []int {
	asSaved, byLabel := make([]int, t.Len()-first), make([]int, t.Len()-first)
	for i := range asSaved {
		asSaved[i], byLabel[i] = i, slices.Index(top, t.rows.cell(first+i, 0))
	}
	if slices.Equal(slices.Sorted(slices.Values(byLabel)), asSaved) {
		return byLabel
	}
	return asSaved
}
