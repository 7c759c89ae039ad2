package trace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/quon/quon/workload/traffic"
)

// MaxGenerated is the most packets that Generate writes: about 2 GB of text.
const MaxGenerated = 100_000_000

const sizeTitle = "size_bytes"

// Writer writes a text trace. Call Flush at the end.
type Writer struct {
	*bufio.Writer
	row []byte
}

// NewWriter starts a trace, with a column for the client if it holds several.
func NewWriter(w io.Writer, clients bool) *Writer {
	out := &Writer{Writer: bufio.NewWriterSize(w, 64<<10)}
	// The buffer keeps any error for Flush.
	fmt.Fprint(out, "time_s,"+sizeTitle)
	if clients {
		fmt.Fprint(out, ",client")
	}
	fmt.Fprintln(out)
	return out
}

// Packet writes one row. The client is a network address, or empty if the trace has no such column.
func (w *Writer) Packet(at time.Duration, size int, client string) error {
	row := strconv.AppendInt(w.row[:0], int64(at/time.Second), 10)
	point := len(row)
	row = strconv.AppendInt(row, int64(time.Second+at%time.Second), 10) // the leading 1 keeps the zeros after it
	row[point] = '.'
	row = strconv.AppendInt(append(row, ','), int64(size), 10)
	if client != "" {
		row = append(append(row, ','), client...)
	}
	w.row = append(row, '\n')
	_, err := w.Write(w.row)
	return err
}

// Generate writes so many packets of a flow as a text trace.
func Generate(ctx context.Context, w io.Writer, flow *traffic.Generator, count int) error {
	out := NewWriter(w, false)
	var now time.Duration
	for i := 0; i < count && ctx.Err() == nil; i++ {
		gap, size := flow.Next()
		if now += gap; now < 0 {
			return errors.Join(out.Flush(), fmt.Errorf("packet %d is more than 292 years after the first", i+1))
		}
		if err := out.Packet(now, size, ""); err != nil {
			return err
		}
	}
	return errors.Join(out.Flush(), ctx.Err())
}
