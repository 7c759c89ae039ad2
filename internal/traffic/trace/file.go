package trace

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/quon/quon/internal/table"
)

// A zipped capture may grow to maxExpansion times its size, plus freeExpansion. Captures of
// blank payloads reach about 100, and a file made to exhaust its reader about 1,000.
const (
	maxExpansion  = 250
	freeExpansion = 16 << 20
)

// File is a capture, which stays on disk, or a table.
type File struct {
	Path  string
	Table *table.Table // nil for a capture
}

// Open tells captures from tables by their content, whatever their name. Either may be gzipped.
func Open(path string) (*File, error) {
	c, err := openContent(path)
	if err != nil {
		return nil, err
	}
	defer c.file.Close()
	if !isCapture(c.magic) {
		t, err := table.Parse(path, c.reader)
		return &File{path, t}, err
	}
	if !c.info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: a capture is read twice, so save it to a file first", path)
	}
	return &File{Path: path}, nil
}

// content is what a file holds, unzipped.
type content struct {
	file   *os.File
	info   os.FileInfo
	reader *bufio.Reader
	magic  string
}

func openContent(path string) (*content, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c := &content{file: file}
	if c.info, err = file.Stat(); err == nil && strings.HasPrefix(c.readFrom(file), "\x1f\x8b") {
		var unzipped io.Reader
		if unzipped, err = gzip.NewReader(c.reader); err == nil {
			c.readFrom(unzipped)
		}
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// readFrom makes r the content, and returns its first bytes.
func (c *content) readFrom(r io.Reader) string {
	c.reader = bufio.NewReaderSize(r, 256<<10)
	magic, _ := c.reader.Peek(len(pcapngMagic)) // a failure shows again at the first read
	c.magic = string(magic)
	return c.magic
}

// bounded returns the content, failing where it grows more than a real capture would.
func (c *content) bounded() io.Reader {
	return &budget{c.reader, maxExpansion*c.info.Size() + freeExpansion,
		fmt.Errorf("unzips to over %d times its size: if it is a real capture, unzip it first", maxExpansion)}
}

// budget fails once its reader has given more than what is left.
type budget struct {
	reader io.Reader
	left   int64
	spent  error
}

func (b *budget) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, b.spent
	}
	n, err := b.reader.Read(p)
	b.left -= int64(n)
	return n, err
}
