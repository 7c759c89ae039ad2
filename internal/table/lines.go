package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
)

const (
	maxLines = 4_000_000
	maxLine  = 1 << 20
)

// lineReader empties the comment lines of a text, and checks the limits on lines.
type lineReader struct {
	scanner *bufio.Scanner
	number  int
	// Quotes let a row span lines, so the limit on a line holds for a row too.
	rowStart, rowBytes int
	// line is the one that Read is passing on, and unread the rest of it.
	line, unread []byte
	comments     *skipped
}

func newLineReader(text io.Reader, comments *skipped) *lineReader {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, maxLine)
	return &lineReader{scanner: scanner, comments: comments}
}

func (l *lineReader) startRow() { l.rowBytes = 0 }

// next returns a line without its end. It is valid until the call after.
func (l *lineReader) next() ([]byte, error) {
	if !l.scanner.Scan() {
		if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
			return nil, fmt.Errorf("line %d is longer than the limit of %s", l.number+1, formatSize(maxLine))
		}
		return nil, cmp.Or(l.scanner.Err(), io.EOF)
	}
	if l.number++; l.number > maxLines {
		return nil, fmt.Errorf("more than the limit of %d lines", maxLines)
	}
	line := l.scanner.Bytes()
	if isComment(line) {
		l.comments.add(l.number, string(line))
		return nil, nil
	}
	if l.rowBytes == 0 {
		l.rowStart = l.number
	}
	if l.rowBytes += len(line); l.rowBytes > maxLine {
		return nil, fmt.Errorf("the row that starts on line %d is longer than the limit of %s: is a quote left open?", l.rowStart, formatSize(maxLine))
	}
	return line, nil
}

// Read gives one line at most, so that its caller's buffer never reaches into the next row.
func (l *lineReader) Read(p []byte) (int, error) {
	if len(l.unread) == 0 {
		line, err := l.next()
		if err != nil {
			return 0, err
		}
		l.line = append(append(l.line[:0], line...), '\n')
		l.unread = l.line
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// isComment is false for a # that runs into a word, as in #N/A or a player named #1.
func isComment(line []byte) bool {
	return len(line) > 0 && line[0] == '#' && (len(line) == 1 || line[1] == ' ' || line[1] == '#')
}
