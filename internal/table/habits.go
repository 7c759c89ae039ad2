package table

import "strings"

// habits is what the unambiguous cells of a table show about how its ambiguous ones were written.
type habits struct {
	decimalPoint, decimalComma bool
	dayFirst, monthFirst       bool
}

// learnHabits scans the table once, when the first ambiguous cell asks for it.
func (t *Table) learnHabits() *habits {
	if t.habits != nil {
		return t.habits
	}
	h := &habits{}
	for i := range t.Len() {
		for _, cell := range t.rows.cells(i) {
			if n, ok := readNumber(cell); ok {
				// An address such as 192.168.100.200 has the look of grouped digits, so only commas prove the comma.
				h.decimalComma = h.decimalComma || !n.byPoint && strings.Contains(cell, ",")
				h.decimalPoint = h.decimalPoint || !n.byComma
			} else if first, second, ok := dayAndMonth(cell); ok {
				h.dayFirst = h.dayFirst || first > 12
				h.monthFirst = h.monthFirst || second > 12
			}
		}
	}
	t.habits = h
	return h
}
