package overlay

import "time"

// budget is a token bucket of upload bytes. A second's bytes are at most the refill, the burst, and what cannot be
// refused: heartbeats, acknowledgements and reliable messages. With a rate of 0 everything is affordable.
type budget struct {
	*env
	rate, burst, tokens float64
	refilled            time.Duration
	// steps counts the steps since the last review, and overdrawn those that left nothing even for the nearest.
	steps, overdrawn int
}

func (b *budget) begin() {
	b.rate = float64(b.config.UploadBudget) * b.RefillShare
	b.burst = float64(b.config.UploadBudget) * b.BurstShare
	b.tokens = b.burst
	b.refilled = b.now
}

func (b *budget) refill() {
	b.tokens = min(b.tokens+seconds(b.now-b.refilled)*b.rate, b.burst)
	b.refilled = b.now
}

func (b *budget) step() {
	const nearest = 0.1 // AoI radii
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

func (b *budget) hasRoomForHandshake() bool { return b.tokens >= 0 }
