package overlay

import "time"

// What QUIC adds, in bytes on the wire.
const (
	packetCost    = 56
	ackCost       = 56
	handshakeCost = 2700
	// neighborCost is what a neighbour is allowed a second: heartbeats, and now and then a correction.
	neighborCost = 330
)

// A second's bytes are at most the refill, the burst, and what cannot be refused (heartbeats,
// acknowledgements and reliable messages), for which the remaining share is kept.
const (
	refillShare = 0.72
	burstShare  = 0.12
	// reserve is the share of the bucket that only handshakes may use, so that a busy player can still be joined.
	reserve = 0.35
)

// budget is a token bucket of upload bytes. With a rate of 0 everything is affordable.
type budget struct {
	rate, burst, tokens float64
	refilled            time.Duration
	// steps counts the steps since the last review, and overdrawn those that left nothing even for the nearest.
	steps, overdrawn int
}

func newBudget(bytesPerSecond int, now time.Duration) budget {
	burst := float64(bytesPerSecond) * burstShare
	return budget{rate: float64(bytesPerSecond) * refillShare, burst: burst, tokens: burst, refilled: now}
}

func (b *budget) top(now time.Duration) {
	b.tokens, b.refilled = min(b.tokens+seconds(now-b.refilled)*b.rate, b.burst), now
}

// refill is top, once a step.
func (b *budget) refill(now time.Duration) {
	b.steps++
	if !b.affords(0.1) {
		b.overdrawn++
	}
	b.top(now)
}

// takeOverdrawn reports whether the budget was spent for most of the time since the last call.
func (b *budget) takeOverdrawn() bool {
	mostly := 2*b.overdrawn > b.steps
	b.steps, b.overdrawn = 0, 0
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
	return b.rate == 0 || b.tokens > b.burst*(reserve+min(distance, 1)/2)
}

// affordsHandshake charges for one, if there is room.
func (b *budget) affordsHandshake() bool {
	if b.tokens < 0 {
		return false
	}
	b.charge(handshakeCost)
	return true
}

// Admit reports whether the budget has room for the handshake of a player that is dialling this one.
// It charges nothing, since the dialler may be an outsider. LinkUp does.
func (o *Overlay) Admit() bool { return o.crowd.tokens >= 0 }
