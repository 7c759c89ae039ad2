package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

const (
	// maxOverhead bounds one record, and also what a pcapng file holds besides packets, which its reader keeps.
	maxOverhead = 16 << 20
	// recordAllowance is what a packet may take beyond its data without counting as overhead.
	recordAllowance = 256
	// maxDescriptions bounds the interfaces and host names of a pcapng file.
	maxDescriptions = 200_000
	// repeatWindow is how far back a TCP segment may start and still be a repeat, rather than a new connection.
	repeatWindow = 1 << 20
)

var errOverhead = fmt.Errorf("over %d MiB in one record, or in records that are not packets", maxOverhead>>20)

const pcapngMagic = "\x0a\x0d\x0d\x0a"

var captureMagics = []string{pcapngMagic, "\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d"}

func isCapture(magic string) bool { return slices.Contains(captureMagics, magic) }

// frameReader returns the next frame, which is valid until the call after.
type frameReader func() ([]byte, gopacket.CaptureInfo, layers.LinkType, error)

func openFrames(r io.Reader, pcapng bool) (frameReader, error) {
	if !pcapng {
		pcap, err := pcapgo.NewReader(r)
		return func() ([]byte, gopacket.CaptureInfo, layers.LinkType, error) {
			frame, info, err := pcap.ZeroCopyReadPacketData()
			if errors.Is(err, io.EOF) && info.CaptureLength > 0 {
				err = io.ErrUnexpectedEOF // the file ends right after a record's header
			}
			return frame, info, pcap.LinkType(), err
		}, err
	}
	ng, err := pcapgo.NewNgReader(r, pcapgo.NgReaderOptions{WantMixedLinkType: true})
	return func() ([]byte, gopacket.CaptureInfo, layers.LinkType, error) {
		frame, info, err := ng.ZeroCopyReadPacketData()
		if err != nil {
			return nil, info, 0, err
		}
		if ng.NInterfaces()+ng.NNames() > maxDescriptions {
			return nil, info, 0, fmt.Errorf("more than %d interfaces and host names", maxDescriptions)
		}
		return frame, info, info.AncillaryData[0].(layers.LinkType), nil
	}, err
}

// captureFlow is what reading a capture remembers of one flow.
type captureFlow struct {
	index   int
	nextSeq uint32
}

// repeats reports whether a TCP segment holds only bytes that were seen before.
func (f *captureFlow) repeats(s segment) bool {
	end := s.seq + uint32(s.size)
	if s.ends.tcp && f.nextSeq-end < repeatWindow {
		return true
	}
	f.nextSeq = end
	return false
}

// captureReader turns the frames of a capture into the packets of a pass.
type captureReader struct {
	*pass
	decoder *decoder
	known   map[endpoints]*captureFlow
	start   time.Time
}

func (p *pass) readCapture(ctx context.Context, path string) error {
	c, err := openContent(path)
	if err != nil {
		return err
	}
	defer c.file.Close()
	r := captureReader{pass: p, decoder: newDecoder(), known: map[endpoints]*captureFlow{}}
	if err := r.readFrames(ctx, c.bounded(), c.magic == pcapngMagic); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (r *captureReader) readFrames(ctx context.Context, content io.Reader, pcapng bool) error {
	overhead := &budget{content, maxOverhead, errOverhead}
	next, err := openFrames(overhead, pcapng)
	if err != nil {
		return fmt.Errorf("the capture's header is damaged or cut short: %w", err)
	}
	for number := 1; ctx.Err() == nil; number++ {
		frame, info, link, err := next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			r.warn("the capture ends in the middle of packet %d; the %d whole packets before it are used", number, number-1)
			return nil
		case err == nil:
			err = r.take(frame, info, link)
		}
		if err != nil {
			return fmt.Errorf("packet %d: %w", number, err)
		}
		overhead.left = min(overhead.left+int64(len(frame))+recordAllowance, maxOverhead)
	}
	return ctx.Err()
}

func (r *captureReader) take(frame []byte, info gopacket.CaptureInfo, link layers.LinkType) error {
	first, supported := firstLayer(link, frame)
	s, decoded := r.decoder.decode(first, frame, info.Length-len(frame))
	switch port := r.options.Port; {
	case !supported:
		r.skipped["on a link that is not Ethernet, Linux cooked, loopback or raw IP"]++
	case !decoded:
		r.skipped["without a whole UDP or TCP header"]++
	case port != 0 && port != s.ends.from.Port() && port != s.ends.to.Port():
		r.skipped["of other ports"]++
	case s.size == 0:
		r.skipped[noPayload]++
	default:
		return r.takeSegment(s, info.Timestamp)
	}
	return nil
}

func (r *captureReader) takeSegment(s segment, at time.Time) error {
	flow := r.known[s.ends]
	if flow == nil {
		if len(r.known) == 0 {
			r.start = at
		}
		flow = &captureFlow{len(r.known), s.seq}
		r.known[s.ends] = flow
		if err := r.addFlow(s.ends.flow(r.options.Port)); err != nil {
			return err
		}
	}
	if flow.repeats(s) {
		r.skipped["that repeat TCP data"]++
	} else {
		r.visit(flow.index, at.Sub(r.start), s.size)
	}
	return nil
}
