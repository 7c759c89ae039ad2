package table

import "math"

// NumberColumns reads several columns in one pass, so that a wide table takes no longer than a narrow one of its size.
// A blank cell gives NaN.
func (t *Table) NumberColumns(columns []Column) ([][]float64, error) {
	values := make([][]float64, len(columns))
	for k, c := range columns {
		if err := c.checkPlace(); err != nil {
			return nil, err
		}
		t.used[c.index] = true
		values[k] = make([]float64, t.Len())
	}
	for i := range t.Len() {
		r := row{cells: t.rows.cells(i)}
		if t.separator == spaces && len(r.cells) < t.width {
			return nil, t.Errorf(i, "%d cells in a row of %d, and spaces do not show which is blank: write NA for a missing one", len(r.cells), t.width)
		}
		for k, c := range columns {
			var err error
			if values[k][i], err = t.optionalNumber(r.cell(c.index)); err != nil {
				return nil, t.Errorf(i, "%.60s: %.60q %w", c.Name(), r.cell(c.index), err)
			}
		}
	}
	return values, nil
}

func (t *Table) optionalNumber(cell string) (float64, error) {
	if isBlank(cell) {
		return math.NaN(), nil
	}
	return t.number(cell)
}
