package trace

import "slices"

const (
	// repeatWindow is how far back a TCP segment may start and still be of the same connection.
	repeatWindow = 1 << 20
	// maxSpans bounds the holes that a flow waits to have filled. A capture that drops packets never fills them.
	maxSpans = 32
)

// span is the bytes of a stream from start up to, but without, end.
type span struct{ start, end int64 }

// seenBytes is the parts of a TCP stream that a capture has shown, in order and with holes between them.
// Positions are sequence numbers that go on counting where those wrap.
type seenBytes []span

// add returns how many of a segment's bytes are new.
func (s *seenBytes) add(seq uint32, size int) int {
	spans := *s
	start := int64(seq)
	if len(spans) > 0 {
		last := spans[len(spans)-1].end
		start = last + int64(int32(seq-uint32(last)))
		if start < last-repeatWindow {
			spans = spans[:0]
		}
	}
	added := span{start, start + int64(size)}
	joined := added
	first := 0
	for first < len(spans) && spans[first].end < added.start {
		first++
	}
	next := first
	for ; next < len(spans) && spans[next].start <= added.end; next++ {
		old := spans[next]
		size -= int(min(old.end, added.end) - max(old.start, added.start))
		joined = span{min(joined.start, old.start), max(joined.end, old.end)}
	}
	spans = slices.Replace(spans, first, next, joined)
	if len(spans) > maxSpans {
		spans = slices.Replace(spans, 0, 2, span{spans[0].start, spans[1].end})
	}
	*s = spans
	return size
}
