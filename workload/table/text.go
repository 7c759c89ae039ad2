package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the most text that a table may hold, after decompression.
const MaxBytes = 128 << 20

var (
	gzipMagic = []byte{0x1f, 0x8b}
	lineEnds  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// ReadText returns a text file of at most limit bytes, unzipped, with no byte-order mark and with Unix line ends.
func ReadText(path string, limit int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return decodeText(path, f, limit)
}

// decodeText is ReadText for a stream. Errors call it name.
func decodeText(name string, r io.Reader, limit int) (string, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(len(gzipMagic)); bytes.Equal(magic, gzipMagic) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		r = unzipped
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, err)
	case len(data) > limit:
		return "", fmt.Errorf("%s holds more than the limit of %.4g MiB of text", name, float64(limit)/(1<<20))
	case bytes.IndexByte(data, 0) >= 0:
		return "", fmt.Errorf("%s is not UTF-8 text: save it as CSV or plain text", name)
	}
	return lineEnds.Replace(string(data)), nil
}
