package table

import (
	"fmt"
	"slices"
	"strings"
)

var totalLabels = []string{
	"total", "totals", "subtotal", "sum", "average", "avg", "mean", "median", "gesamt", "summe", "somme", "suma", "totale", "totaal",
}

// IsTotal reports whether a label is one that spreadsheets give to a row or column that sums up others.
func IsTotal(label string) bool {
	label = strings.ToLower(strings.TrimSuffix(label, ":"))
	return slices.Contains(totalLabels, label) || strings.HasSuffix(label, " total") || strings.HasPrefix(label, "total ")
}

// WithoutTotals returns the table without its rows of totals, and a note for the user if it had any. Such a row has its
// label in the first column or one of those given. A label that recurs is a name, and its rows stay.
func (t *Table) WithoutTotals(labels ...Column) (*Table, []string) {
	rowsOf := map[string][]int{}
	for row := range t.Len() {
		label := t.rows.cell(row, 0)
		for _, c := range labels {
			if !IsTotal(label) {
				label = t.rows.cell(row, c.index)
			}
		}
		if IsTotal(label) {
			label = LabelKey(label)
			rowsOf[label] = append(rowsOf[label], row)
		}
	}
	var totals []int
	for _, rows := range rowsOf {
		if len(rows) == 1 {
			totals = append(totals, rows[0])
		}
	}
	if len(totals) == 0 || len(totals) == t.Len() {
		return t, nil
	}
	slices.Sort(totals)
	note := t.TotalsNote(totals[0])
	if len(totals) > 1 {
		note += fmt.Sprintf(", with %d more", len(totals)-1)
	}
	kept := &Table{name: t.name, header: t.header, width: t.width, separator: t.separator, skipped: t.skipped, used: t.used}
	for i := range t.Len() {
		if _, total := slices.BinarySearch(totals, i); !total {
			kept.rows.add(row{t.rows.line(i), t.rows.cells(i)})
		}
	}
	return kept, []string{note}
}

// TotalsNote tells the user that a data row, counted from 0, was left out.
func (t *Table) TotalsNote(row int) string {
	return fmt.Sprintf("%s:%d is skipped as a row of totals", t.name, t.rows.line(row))
}
