// Package table reads the tables that users bring, as they really save them: with any common separator, decimal
// mark and date spelling, with or without a header or title, zipped or not. What a single cell leaves open, such as
// 1,234 or 01/02/2024, is settled by the rest of the table or refused. docs/files.md lists the rules.
//
//	t, err := table.Read(path)
//	column, err := t.Require("size", "bytes", "length")
//	sizes, err := column.Numbers()
package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// With MaxBytes, these bound the memory that a table takes.
const (
	maxRows  = 4_000_000
	maxCells = 20_000_000
)

// Table is the data rows of a file, under its header if it has one. It is used by one goroutine at a time.
type Table struct {
	name   string
	header row
	rows   []row
	width  int
	spaced bool
	habits *habits
}

// Read reads a file.
func Read(path string) (*Table, error) {
	text, err := ReadText(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return ParseText(path, text)
}

// Parse reads a stream. Errors call it name.
func Parse(name string, r io.Reader) (*Table, error) {
	text, err := decodeText(name, r, MaxBytes)
	if err != nil {
		return nil, err
	}
	return ParseText(name, text)
}

// ParseText reads what ReadText returned. The table has at least one data row.
func ParseText(name, text string) (*Table, error) {
	text, err := blankComments(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	separator := findSeparator(text)
	t, cells := &Table{name: name, spaced: separator == spaces}, 0
	for r, err := range split(text, separator) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if cells += len(r.cells); cells > maxCells {
			return nil, fmt.Errorf("%s: more than the limit of %d cells", name, maxCells)
		}
		for r.cells[len(r.cells)-1] == "" {
			r.cells = r.cells[:len(r.cells)-1]
		}
		t.rows = append(t.rows, r)
	}
	t.findHeader()
	// Files that were joined end to end repeat their header.
	t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return slices.Equal(r.cells, t.header.cells) })
	if len(t.rows) == 0 {
		return nil, fmt.Errorf("%s holds no rows of data", name)
	}
	t.width = len(t.header.cells)
	for _, r := range t.rows {
		t.width = max(t.width, len(r.cells))
	}
	return t, nil
}

// findHeader removes the header and the titles from the rows. The header is the fullest row without a value in it,
// if only emptier rows that start with a word come before it.
func (t *Table) findHeader() {
	sample := t.rows[:min(len(t.rows), sampleRows)]
	var fills []int
	for _, r := range sample {
		if slices.ContainsFunc(r.cells, isValue) {
			fills = append(fills, r.filled())
		}
	}
	usual, _ := commonest(fills)
	start, fullest := 0, 0
	for i, r := range sample {
		filled, words := r.filled(), !slices.ContainsFunc(r.cells, isValue)
		switch {
		case filled == 1 && usual > 1 && !isValue(r.cells[0]) && start == i && t.header.cells == nil:
			start = i + 1
		case words && (filled > fullest || usual == 1 && filled == 1):
			t.header, start = r, i+1
		case isValue(r.cells[0]):
			t.rows = t.rows[start:]
			return
		}
		fullest = max(fullest, filled)
	}
	t.rows = t.rows[start:]
}

// isValue tells numbers, dates and times from names.
func isValue(cell string) bool {
	if _, ok := readNumber(cell); ok {
		return true
	}
	if !strings.ContainsAny(cell, "0123456789") {
		return false
	}
	_, _, date := readDate(cell)
	return date || clockPattern.MatchString(cell)
}

// Name returns the file's name.
func (t *Table) Name() string { return t.name }

// Header returns the column titles, or nil if the table has none.
func (t *Table) Header() []string { return t.header.cells }

// Len returns the number of data rows.
func (t *Table) Len() int { return len(t.rows) }

// Width returns the number of columns.
func (t *Table) Width() int { return t.width }

// Errorf returns an error about a data row, counted from 0, that names the file and the line.
func (t *Table) Errorf(row int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", t.name, t.rows[row].line, fmt.Errorf(format, args...))
}
