package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// remarks returns what the file says of its data outside the columns that hold them.
func (t *Table) remarks() []remark {
	remarks := slices.Clone(t.skipped.first)
	column, found := t.Find("unit", "units")
	seen := map[string]bool{}
	for i := 0; found && i < t.Len() && len(seen) < maxRemarks; i++ {
		if cell := t.rows.cell(i, column.index); !seen[cell] {
			seen[cell] = true
			remarks = append(remarks, remark{t.rows.line(i), column.Name() + ": " + cell})
		}
	}
	return remarks
}

// CheckRemarks refuses a table with a title, a comment or a column of units that contradicts its reading.
func (t *Table) CheckRemarks(contradicts func(text string) bool, complaint string) error {
	for _, r := range t.remarks() {
		if contradicts(r.text) {
			return fmt.Errorf("%s:%d: %.60q %s", t.name, r.line, r.text, complaint)
		}
	}
	return nil
}

// unitPhrase finds the words of "(us)", "in us" and "units: cm, ms", but not those of "by us" or "in us-east-1".
var unitPhrase = regexp.MustCompile(`(?:[(\[](?:in )?|\b[Ii]n |\b(?i:units?)[:= ]+)(\pL+(?:(?:, | and )\pL+)*)(?:[^\pL\d-]|$)`)

// CheckUnit refuses a table whose remarks name units, of those that sizeOf knows, but not the one that was assumed.
// sizeOf is zero for any other word. The option is what else can state the unit.
func (t *Table) CheckUnit(assumed string, sizeOf func(word string) float64, option string) error {
	return t.CheckRemarks(func(text string) bool {
		var named []float64
		for _, phrase := range unitPhrase.FindAllStringSubmatch(text, -1) {
			for word := range strings.FieldsSeq(strings.ReplaceAll(phrase[1], ",", "")) {
				if size := sizeOf(word); size != 0 {
					named = append(named, size)
				}
			}
		}
		return named != nil && !slices.Contains(named, sizeOf(assumed))
	}, fmt.Sprintf("names another unit than %s, which the numbers would be read in: state theirs in their title, or %s", assumed, option))
}

// CheckTimeUnit is CheckUnit for times.
func (t *Table) CheckTimeUnit(assumed, option string) error {
	return t.CheckUnit(assumed, func(word string) float64 {
		unit, err := ParseTimeUnit(word)
		// US is a country, and min a statistic.
		if err != nil || word == "US" || word == "min" {
			return 0
		}
		return float64(unit)
	}, option)
}
