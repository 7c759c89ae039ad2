package filter

import "sync"

// PingSize is that of a packet with only a PING, which no other matches: a flag byte, a connection ID,
// the least room for a packet number and frames, and a tag.
const PingSize = 1 + 4 + 4 + 16

const (
	// PacketsPerPing is how many other packets earn one ping. A loss of 5% needs about one in nine.
	PacketsPerPing = 7
	// PingBurst is how many can be saved up.
	PingBurst = 32
	// pingResume is how many must be saved up after running out. Pings come in pairs, and half a pair is no use.
	pingResume = 8
)

// PingBudget bounds the pings that QUIC sends when an acknowledgement is overdue.
//
// On a steady path that takes only a few milliseconds' delay, and each time two pings and their answers follow.
// Unbounded, they triple the packets of a host or an uplink that has fallen behind, which then never catches up.
// Data is resent in packets of its own, so it is never held back.
type PingBudget struct {
	mu sync.Mutex
	// owed is how many packets it takes to fill the budget again.
	owed int
	// exhausted holds from when the budget runs out until pingResume are saved up.
	exhausted bool
}

// Earn credits a packet that is no ping.
func (b *PingBudget) Earn() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.owed = max(b.owed-1, 0)
	b.exhausted = b.exhausted && b.owed > (PingBurst-pingResume)*PacketsPerPing
}

// Spend reports whether a ping may go.
func (b *PingBudget) Spend() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.exhausted {
		return false
	}
	b.owed += PacketsPerPing
	b.exhausted = b.owed >= PingBurst*PacketsPerPing
	return true
}
