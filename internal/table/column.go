package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Column is one column of a table. Its readers return one value for each data row.
type Column struct {
	table    *Table
	index    int
	optional bool
}

// Column returns a column by its position, counted from 0.
func (t *Table) Column(index int) Column { return Column{table: t, index: index} }

// Find returns the column titled by the first of the names that any column has. Letter case, spaces, punctuation and
// a unit do not count: "start_time" finds "Start Time (ms)".
func (t *Table) Find(names ...string) (Column, bool) {
	for _, name := range names {
		for i, title := range t.header.cells {
			if stem, _ := splitUnit(title); fold(title) == fold(name) || fold(stem) == fold(name) {
				return t.Column(i), true
			}
		}
	}
	return Column{}, false
}

// Require is Find with an error that says what the table has and what it needs.
func (t *Table) Require(names ...string) (Column, error) {
	if c, ok := t.Find(names...); ok {
		return c, nil
	}
	wanted := strings.Join(names, ", ")
	if t.header.cells == nil {
		return Column{}, fmt.Errorf("%s has no header row: add one that titles a column one of %s", t.name, wanted)
	}
	return Column{}, fmt.Errorf("%s:%d: no %s column among %.300q: title one of them one of %s",
		t.name, t.header.line, names[0], strings.Join(t.header.cells, ", "), wanted)
}

// Optional lets cells be blank (or NA, n/a, null, NaN, -). Numbers then gives NaN, and Times gives Missing.
func (c Column) Optional() Column {
	c.optional = true
	return c
}

// Name returns the column's title, or its position if it has none.
func (c Column) Name() string {
	return cmp.Or(c.table.header.cell(c.index), fmt.Sprintf("column %d", c.index+1))
}

// Unit returns the unit that the title states, in lower case: "ms" for "rtt_ms" or "RTT (ms)". It is empty if none.
func (c Column) Unit() string {
	_, unit := splitUnit(c.table.header.cell(c.index))
	return unit
}

// Texts returns the cells as they are, trimmed and with accents composed.
func (c Column) Texts() []string {
	c.table.used[c.index] = true
	texts := make([]string, c.table.Len())
	for i := range texts {
		texts[i] = norm.NFC.String(c.table.rows.cell(i, c.index))
	}
	return texts
}

// convert reads every cell of a column, and names the line and the value of the first that it cannot.
func convert[T any](c Column, missing T, read func(cell string) (T, error)) ([]T, error) {
	t := c.table
	if err := c.checkPlace(); err != nil {
		return nil, err
	}
	t.used[c.index] = true
	values := make([]T, t.Len())
	for i := range values {
		cell := t.rows.cell(i, c.index)
		var err error
		switch {
		case !isBlank(cell):
			values[i], err = read(cell)
		case c.optional:
			values[i] = missing
		default:
			return nil, t.Errorf(i, "%.60s has no value", c.Name())
		}
		if err != nil {
			return nil, t.Errorf(i, "%.60s: %.60q %w", c.Name(), cell, err)
		}
	}
	return values, nil
}

// checkPlace refuses a column whose title may belong to other cells.
func (c Column) checkPlace() error {
	t, titles := c.table, c.table.header.cells
	if titles == nil {
		return nil
	}
	for i := 0; t.width > len(titles) && i < t.Len(); i++ {
		if width := t.rows.width(i); width > len(titles) {
			fix := "title every column, and quote values that hold the separator"
			if t.separator == ',' {
				fix = "if numbers have decimal commas, write them with points, or part the cells with semicolons; or else " + fix
			}
			return t.Errorf(i, "%d cells under a header of %d: %s", width, len(titles), fix)
		}
	}
	for i, title := range titles {
		if i != c.index && title != "" && strings.EqualFold(title, c.Name()) {
			return fmt.Errorf("%s:%d: two columns are titled %.60q: rename one", t.name, t.header.line, title)
		}
	}
	return nil
}

func isBlank(cell string) bool {
	return len(cell) <= 4 && slices.ContainsFunc(blanks, func(b string) bool { return strings.EqualFold(b, cell) })
}

var (
	blanks = []string{"", "-", "NA", "N/A", "#N/A", "NaN", "null", "none"}
	// A title's unit is anything in brackets, or a known one as its last word.
	bracketedUnit = regexp.MustCompile(`^(.*?)\s*[(\[]\s*(?:in )?([^)\]]*?)\s*[)\]]$`)
	trailingUnit  = regexp.MustCompile(`^(.+?)[ _/.-]+(?:in[ _])?` +
		`(ns|[uµμ]s|ms|s|secs?|[mu]sec|(?:nano|micro|milli)?seconds|mins?|minutes|h|hours|days|[mck]?m|ft|bytes|bits|kb|%|pct|percent)$`)
)

func splitUnit(title string) (stem, unit string) {
	title = strings.ToLower(title)
	for _, pattern := range []*regexp.Regexp{bracketedUnit, trailingUnit} {
		if m := pattern.FindStringSubmatch(title); m != nil {
			return m[1], m[2]
		}
	}
	return title, ""
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
