package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	// maxOverhead bounds one record, and also what a pcapng file holds besides packets, which its reader keeps.
	maxOverhead = 16 << 20
	// recordAllowance is what a packet may take beyond its data without counting as overhead.
	recordAllowance = 256
)

var errOverhead = fmt.Errorf("over %d MiB in one record, or in records that are not packets", maxOverhead>>20)

// captureFlow is what reading a capture remembers of one flow.
type captureFlow struct {
	index int
	seen  seenBytes // of TCP
}

// captureReader turns the frames of a capture into the packets of a pass.
type captureReader struct {
	*pass
	decoder *decoder
	known   map[endpoints]*captureFlow
	copies  *copyFinder
	start   time.Time
	// doubtful counts the datagrams that are used although they may be copies.
	doubtful int
}

func (p *pass) readCapture(ctx context.Context, path string) error {
	c, err := openContent(path)
	if err != nil {
		return err
	}
	defer c.file.Close()
	r := captureReader{pass: p, decoder: newDecoder(), known: map[endpoints]*captureFlow{}, copies: newCopyFinder()}
	if err := r.readFrames(ctx, c.bounded(), c.magic == pcapngMagic); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if r.doubtful > 0 {
		p.warn("packets that equal one of the millisecond before are taken as sent twice: %d; "+
			"if they were captured twice, capture on one interface or remove them with editcap -d", r.doubtful)
	}
	return nil
}

func (r *captureReader) readFrames(ctx context.Context, content io.Reader, pcapng bool) error {
	overhead := &budget{content, maxOverhead, errOverhead}
	open := openPcap
	if pcapng {
		open = openPcapng
	}
	next, err := open(overhead)
	if err != nil {
		return fmt.Errorf("the capture's header is damaged or cut short: %w", err)
	}
	for number := 1; ctx.Err() == nil; number++ {
		f, err := next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			r.warn("the capture ends in the middle of packet %d; the %d whole packets before it are used", number, number-1)
			return nil
		case err == nil:
			err = r.take(f)
		}
		if err != nil {
			return fmt.Errorf("packet %d: %w", number, err)
		}
		overhead.left = min(overhead.left+int64(len(f.data))+recordAllowance, maxOverhead)
	}
	return ctx.Err()
}

func (r *captureReader) take(f frame) error {
	s, skip := r.decoder.decode(f)
	if s.opens && r.known[s.ends] != nil {
		r.known[s.ends].seen = nil
	}
	switch port := r.options.Port; {
	case skip != "":
		r.skipped[skip]++
	case port != 0 && port != s.ends.from.Port() && port != s.ends.to.Port():
		r.skipped[otherPorts]++
	case s.size == 0:
		r.skipped[noPayload]++
	default:
		return r.takeSegment(&s, f.Timestamp)
	}
	return nil
}

func (r *captureReader) takeSegment(s *segment, stamp time.Time) error {
	flow := r.known[s.ends]
	if flow == nil {
		if len(r.known) == 0 {
			r.start = stamp
		}
		flow = &captureFlow{index: len(r.known)}
		r.known[s.ends] = flow
		if err := r.addFlow(s.ends.flow(r.options.Port)); err != nil {
			return err
		}
	}
	at := stamp.Sub(r.start)
	if s.ends.tcp {
		if size := flow.seen.add(s.seq, s.size); size > 0 {
			r.visit(flow.index, at, size)
		} else {
			r.skipped[repeatedData]++
		}
		return nil
	}
	switch r.copies.judge(flow.index, s, at) {
	case copied:
		r.skipped[capturedAgain]++
		return nil
	case inDoubt:
		r.doubtful++
	}
	r.visit(flow.index, at, s.size)
	return nil
}
