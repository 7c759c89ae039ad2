package table

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
)

const (
	// sampleRows are enough to tell the layout, title rows included.
	sampleRows = 40
	// sampleBytes hold that many rows of the widest matrix.
	sampleBytes = 2 << 20
	// spaces stands for any run of spaces and tabs.
	spaces = ' '
)

// separators are tried in this order. The comma comes late because it is a decimal mark too.
var separators = []rune{'\t', ';', '|', ',', spaces}

type row struct {
	line  int
	cells []string
}

// cell treats the cells that a short row lacks as blank.
func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// split yields the rows that are not blank, with each cell trimmed. A row's list of cells is reused for the next.
func split(text io.Reader, separator rune, comments *skipped) iter.Seq2[row, error] {
	lines := newLineReader(text, comments)
	next := delimited(lines, separator)
	if separator == spaces {
		next = spaced(lines)
	}
	return func(yield func(row, error) bool) {
		for {
			lines.startRow()
			r, err := next()
			if errors.Is(err, io.EOF) {
				return
			}
			for i, cell := range r.cells {
				r.cells[i] = strings.TrimSpace(cell)
			}
			if (err != nil || r.filled() > 0) && !yield(r, err) {
				return
			}
		}
	}
}

func delimited(lines *lineReader, separator rune) func() (row, error) {
	reader := csv.NewReader(lines)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return func() (row, error) {
		cells, err := reader.Read()
		if err != nil {
			return row{}, err
		}
		line, _ := reader.FieldPos(0)
		return row{line, cells}, nil
	}
}

func spaced(lines *lineReader) func() (row, error) {
	return func() (row, error) {
		line, err := lines.next()
		return row{lines.number, strings.Fields(string(line))}, err
	}
}

// findSeparator picks the separator that splits most of the first rows into equally many cells.
func findSeparator(text string) rune {
	best, bestRows := ',', 0
	for _, separator := range separators {
		var widths []int
		rows := 0
		for r, err := range split(strings.NewReader(text), separator, new(skipped)) {
			if err == nil {
				widths = append(widths, len(r.cells))
			}
			if rows++; rows == sampleRows {
				break
			}
		}
		// A later separator must do clearly better: a title line should not tip the choice.
		if width, agreeing := commonest(widths); width > 1 && agreeing > bestRows*3/2 {
			best, bestRows = separator, agreeing
		}
	}
	return best
}

// commonest returns the most frequent width, the largest of equals, and how often it occurs.
func commonest(widths []int) (width, count int) {
	counts := map[int]int{}
	for _, w := range widths {
		if counts[w]++; counts[w] > count || counts[w] == count && w > width {
			width, count = w, counts[w]
		}
	}
	return width, count
}

func (r row) filled() int {
	n := 0
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}
