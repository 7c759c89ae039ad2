package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

const (
	maxLine = 1 << 20
	// sampleRows are enough to tell the layout, title rows included.
	sampleRows = 40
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

// blankComments empties the comment lines, and checks the limits on lines. A # that runs into a word, as in #N/A or
// a player named #1, starts no comment.
func blankComments(text string) (string, error) {
	var kept strings.Builder
	number, copied, offset := 0, 0, 0
	for line := range strings.Lines(text) {
		if number++; len(line) > maxLine {
			return "", fmt.Errorf("line %d is longer than the limit of 1 MiB", number)
		}
		if number > maxRows {
			return "", fmt.Errorf("more than the limit of %d lines", maxRows)
		}
		if line[0] == '#' && (len(line) == 1 || strings.IndexByte(" #\n", line[1]) >= 0) {
			kept.WriteString(text[copied:offset] + "\n")
			copied = offset + len(line)
		}
		offset += len(line)
	}
	return kept.String() + text[copied:], nil
}

// split yields the rows that are not blank, with each cell trimmed.
func split(text string, separator rune) iter.Seq2[row, error] {
	next := delimited(text, separator)
	if separator == spaces {
		next = spaced(text)
	}
	return func(yield func(row, error) bool) {
		for {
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

func delimited(text string, separator rune) func() (row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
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

func spaced(text string) func() (row, error) {
	number := 0
	return func() (row, error) {
		if text == "" {
			return row{}, io.EOF
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		number++
		return row{number, strings.Fields(line)}, nil
	}
}

// findSeparator picks the separator that splits most of the first rows into equally many cells.
func findSeparator(text string) rune {
	best, bestRows := ',', 0
	for _, separator := range separators {
		var widths []int
		rows := 0
		for r, err := range split(text, separator) {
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
