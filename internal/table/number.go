package table

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Numbers reads the column as finite numbers, with a decimal point or comma and with or without grouped thousands.
func (c Column) Numbers() ([]float64, error) { return convert(c, math.NaN(), c.table.number) }

var errNotNumber = errors.New("is not a number")

func (t *Table) number(cell string) (float64, error) {
	n, ok := readNumber(cell)
	switch {
	case !ok:
		return 0, errNotNumber
	case !n.byComma || n.byPoint && n.point == n.comma:
		return n.point, nil
	case !n.byPoint:
		return n.comma, nil
	}
	switch h := t.learnHabits(); {
	case h.decimalComma && !h.decimalPoint:
		return n.comma, nil
	case !h.decimalComma && (h.decimalPoint || !strings.Contains(cell, ",")):
		return n.point, nil
	}
	return 0, errors.New("may hold a decimal mark or a thousands mark: write numbers with a decimal point and no thousands mark")
}

// number is a cell's value if the decimal mark is a point, and if it is a comma. At least one reading is possible.
type number struct {
	point, comma     float64
	byPoint, byComma bool
}

var (
	pointSpelling = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(,\d{3})+|[1-9]\d{0,2}( \d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?$`)
	commaSpelling = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}( \d{3})+|\d*)(,\d+)?([eE][-+]?\d+)?$`)
	typographic   = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "'", " ", "\u2019", " ")
	fromPoint     = strings.NewReplacer(",", "", " ", "")
	fromComma     = strings.NewReplacer(".", "", " ", "", ",", ".")
)

func readNumber(cell string) (n number, ok bool) {
	// Most cells are plain, and the patterns are many times slower than this.
	whole, fraction, dotted := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	if isDigits(whole) && isDigits(fraction) {
		n.point, n.byPoint = parseFloat(cell)
		n.comma, n.byComma = n.point, n.byPoint && !dotted
		if len(fraction) == 3 && len(whole) <= 3 && whole >= "1" {
			n.comma, n.byComma = math.Round(n.point*1000), true
		}
		return n, n.byPoint
	}
	cell = typographic.Replace(cell)
	if pointSpelling.MatchString(cell) {
		n.point, n.byPoint = parseFloat(fromPoint.Replace(cell))
	}
	if commaSpelling.MatchString(cell) {
		n.comma, n.byComma = parseFloat(fromComma.Replace(cell))
	}
	return n, n.byPoint || n.byComma
}

func parseFloat(s string) (float64, bool) {
	v, err := strconv.ParseFloat(s, 64)
	return v, err == nil
}

func isDigits(s string) bool {
	for _, b := range []byte(s) {
		if b < '0' || b > '9' {
			return false
		}
	}
	return true
}
