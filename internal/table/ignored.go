package table

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// maxRemarks bounds the skipped lines whose text is kept.
const maxRemarks = sampleRows

// remark is text beside the data: a title, a comment, or a cell in a column of units.
type remark struct {
	line int
	text string
}

// skipped is the titles and comments of a file.
type skipped struct {
	first []remark
	count int
	// numbered is the last comment that starts with a number, as a row of a player named "# 1" does.
	numbered remark
}

var numberedName = regexp.MustCompile(`^# \d+ *[\t;|,]`)

func (s *skipped) add(line int, text string) {
	s.count++
	if len(s.first) < maxRemarks {
		s.first = append(s.first, remark{line, text})
	}
	if numberedName.MatchString(text) {
		s.numbered = remark{line, text}
	}
}

// checkComments refuses a comment that would fit among the rows, # and all.
func (t *Table) checkComments() error {
	comment := t.skipped.numbered
	cells := strings.Split(comment.text, string(t.separator))
	if comment.line <= t.header.line || len(cells) != t.width || t.Len() > 0 && !IsLabel(t.rows.cell(0, 0)) {
		return nil
	}
	return fmt.Errorf("%s:%d: %.60q may be a name or start a comment: put names that start with # in quotes, or remove the line", t.name, comment.line, cells[0])
}

// Ignored tells the user which columns no Column has read so far, and which lines were skipped.
func (t *Table) Ignored() []string {
	var titles []string
	for c := range t.unread() {
		titles = append(titles, c.Name())
	}
	if titles == nil {
		return t.SkippedLines()
	}
	return append([]string{"columns not used: " + ListLabels(titles)}, t.SkippedLines()...)
}

// SkippedLines is the part of Ignored that is about lines.
func (t *Table) SkippedLines() []string {
	if t.skipped.count == 0 {
		return nil
	}
	const most = 3
	remarks := slices.SortedFunc(slices.Values(t.skipped.first), func(a, b remark) int { return a.line - b.line })
	var lines []string
	for _, r := range remarks[:min(len(remarks), most)] {
		lines = append(lines, fmt.Sprintf("%d %.60q", r.line, r.text))
	}
	note := "lines skipped as titles or comments: " + strings.Join(lines, ", ")
	if t.skipped.count > most {
		note += fmt.Sprintf(" and %d more", t.skipped.count-most)
	}
	return []string{note}
}

func (t *Table) unread() iter.Seq[Column] {
	return func(yield func(Column) bool) {
		for i := range t.width {
			if !t.used[i] && !yield(t.Column(i)) {
				return
			}
		}
	}
}

// SampleUnread yields each column that has not been read, with its cells in a few rows. It stays unread.
func (t *Table) SampleUnread(rows []int) iter.Seq2[Column, []string] {
	return func(yield func(Column, []string) bool) {
		sample := make([]row, len(rows))
		for i, index := range rows {
			sample[i].cells = t.rows.cells(index)
		}
		for c := range t.unread() {
			cells := make([]string, len(sample))
			for i, r := range sample {
				cells[i] = r.cell(c.index)
			}
			if !yield(c, cells) {
				return
			}
		}
	}
}
