package table

import "strings"

const (
	blockRows = 256
	// cellEnd can be in no cell, because text that holds it is refused.
	cellEnd = "\x00"
)

// store keeps rows in little more than their size in the file. A string for each cell would take up to ten times that.
type store struct {
	// Blocks let the store grow without being copied.
	blocks []*block
	count  int
}

type block struct {
	text        strings.Builder
	ends, lines [blockRows]uint32
}

func (s *store) add(r row) {
	i := s.count % blockRows
	if i == 0 {
		s.addBlock()
	}
	b := s.blocks[s.count/blockRows]
	for _, cell := range r.cells {
		b.text.WriteString(cell)
		b.text.WriteString(cellEnd)
	}
	b.ends[i], b.lines[i] = uint32(b.text.Len()), uint32(r.line)
	s.count++
}

// addBlock expects rows a little longer than the last ones.
func (s *store) addBlock() {
	b := &block{}
	if n := len(s.blocks); n > 0 {
		b.text.Grow(min(s.blocks[n-1].text.Len()*33/32, maxLine))
	}
	s.blocks = append(s.blocks, b)
}

func (s *store) line(row int) int { return int(s.blocks[row/blockRows].lines[row%blockRows]) }

func (s *store) packed(row int) string {
	b, i := s.blocks[row/blockRows], row%blockRows
	var start uint32
	if i > 0 {
		start = b.ends[i-1]
	}
	return b.text.String()[start:b.ends[i]]
}

func (s *store) width(row int) int { return strings.Count(s.packed(row), cellEnd) }

// cell treats the cells that a short row lacks as blank. It walks the row, so use cells for more than a few.
func (s *store) cell(row, column int) (cell string) {
	rest := s.packed(row)
	for range column + 1 {
		if rest == "" {
			return ""
		}
		cell, rest, _ = strings.Cut(rest, cellEnd)
	}
	return cell
}

func (s *store) cells(row int) []string {
	return strings.Split(strings.TrimSuffix(s.packed(row), cellEnd), cellEnd)
}
