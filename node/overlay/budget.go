package overlay

import (
	"time"

	"github.com/quon/quon/node/protocol"
)

// outsiderPause is how long no room is kept for callers, after one has turned out to be no member.
const outsiderPause = 10 * time.Second

// budget is a token bucket of upload bytes. A second's bytes are at most the refill, the burst, and what cannot be
// refused: heartbeats, acknowledgements and reliable messages. With a rate of 0 everything is affordable.
type budget struct {
	*env
	rate, burst, tokens float64
	refilled            time.Duration
	// calls counts the inbound handshakes under way, for which room is kept until callsEnd. None is before keepFrom.
	calls              int
	callsEnd, keepFrom time.Duration
	// steps counts the steps since the last review, and overdrawn those that left nothing even for the nearest.
	steps, overdrawn int
}

func (b *budget) begin() {
	whole := float64(b.config.UploadBudget)
	b.burst = whole * b.BurstShare
	// A handshake starts on the last token, so a small budget must keep one back.
	b.rate = min(whole*b.RefillShare, max(whole-b.burst-protocol.HandshakeShare, 1)) // 0 would mean no limit
	b.tokens = b.burst
	b.refilled = b.now
}

func (b *budget) refill() {
	b.tokens = min(b.tokens+seconds(b.now-b.refilled)*b.rate, b.burst)
	b.refilled = b.now
}

func (b *budget) step() {
	const nearest = 0.1 // AoI radii
	if b.calls > 0 && b.now >= b.callsEnd {
		b.calls = 0
		b.keepFrom = b.now + outsiderPause
	}
	b.steps++
	if !b.affords(nearest) {
		b.overdrawn++
	}
	b.refill()
}

// takeOverdrawn reports whether the budget was spent for most of the time since the last call.
func (b *budget) takeOverdrawn() bool {
	mostly := 2*b.overdrawn > b.steps
	b.steps = 0
	b.overdrawn = 0
	return mostly
}

func (b *budget) charge(bytes int) {
	if b.rate > 0 {
		b.tokens = max(b.tokens-float64(bytes), -b.rate)
	}
}

// affords reports whether an optional message may go to a peer at a distance, in AoI radii. The farther
// the peer, the fuller the bucket must be, so the rate falls with distance as the budget runs short.
func (b *budget) affords(distance float64) bool {
	return b.rate == 0 || b.tokens > b.burst*(b.HandshakeReserve+min(distance, 1)/2)
}

func (b *budget) hasRoomForHandshake() bool {
	return b.tokens >= float64(b.calls*protocol.HandshakeShare)
}

// admit charges nothing, since the caller may be an outsider, which must not take a member's share. It only keeps
// room from other handshakes, so that many callers at once do not overdraw the budget.
func (b *budget) admit() bool {
	if !b.hasRoomForHandshake() {
		return false
	}
	if b.rate > 0 && b.now >= b.keepFrom {
		b.calls++
		b.callsEnd = b.now + protocol.DialTimeout/2
	}
	return true
}

// chargeCall is for a caller that has proved to be a member.
func (b *budget) chargeCall() {
	b.calls = max(b.calls-1, 0)
	b.charge(protocol.HandshakeShare)
}
