package workload

import "time"

// peer is what a player remembers of another from its messages.
type peer struct {
	tag     uint16
	place   place
	streams [streams]inbound
}

// hear adds to an arrival what only the peer's earlier messages can tell.
func (p *peer) hear(h header, got *arrival) {
	p.streams[h.stream()].follow(h.sequence, got)
	if got.order == inOrder && (h.hasPlace || h.tag != p.tag) {
		p.tag, p.place = h.tag, h.place
	}
}

// inbound follows one sequence of a peer's messages.
type inbound struct {
	// seen has bit n set if the message n before the highest has arrived. It is zero before the first.
	seen            uint64
	highest         uint16
	latency, jitter time.Duration
}

func (in *inbound) follow(sequence uint16, got *arrival) {
	const window = 64
	if in.seen == 0 {
		*in = inbound{seen: 1, highest: sequence, latency: got.latency}
		return
	}
	switch ahead := int(int16(sequence - in.highest)); {
	case ahead > 0:
		in.seen, in.highest, got.skipped = in.seen<<ahead|1, sequence, ahead-1
	case ahead <= -window:
		// Too old to tell from a sender that restarted, so follow it from here.
		in.seen, in.highest, got.order = 1, sequence, overtaken
	case in.seen&(1<<-ahead) != 0:
		got.order = duplicate
		return
	default:
		in.seen, got.order = in.seen|1<<-ahead, overtaken
	}
	// RFC 3550, section 6.4.1.
	in.jitter += ((got.latency - in.latency).Abs() - in.jitter) / 16
	in.latency, got.jitter = got.latency, in.jitter
}

// arrival is one received message, measured.
type arrival struct {
	bytes           int
	reliable, late  bool
	latency, jitter time.Duration
	order           order
	// missed is what the node says was lost before it; skipped is the gap in the sender's own numbers.
	missed, skipped int
}

type order uint8

const (
	inOrder order = iota
	overtaken
	duplicate
)
