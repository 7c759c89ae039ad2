package transport

import "sync"

// pingSize is that of a packet with only a PING, which no other matches: a flag byte, a connection ID,
// the least room for a packet number and frames, and a tag.
const pingSize = 1 + 4 + 4 + 16

const (
	// packetsPerPing is how many other packets earn one ping. A loss of 5% needs about one in nine.
	packetsPerPing = 7
	pingBurst      = 32
	// pingResume is how many must be saved up after running out. Pings come in pairs, and half a pair is no use.
	pingResume = 8
)

// pingBudget bounds the pings that QUIC sends when an acknowledgement is overdue.
//
// On a steady path that takes only a few milliseconds' delay, and each time two pings and their answers follow.
// Unbounded, they triple the packets of a host or an uplink that has fallen behind, which then never catches up.
// Data is resent in packets of its own, so it is never held back.
type pingBudget struct {
	mu sync.Mutex
	// owed is how many packets it takes to fill the budget again.
	owed      int
	exhausted bool
}

// earn credits a packet that is no ping.
func (b *pingBudget) earn() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.owed = max(b.owed-1, 0)
	b.exhausted = b.exhausted && b.owed > (pingBurst-pingResume)*packetsPerPing
}

// spend reports whether a ping may go.
func (b *pingBudget) spend() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.exhausted {
		return false
	}
	b.owed += packetsPerPing
	b.exhausted = b.owed >= pingBurst*packetsPerPing
	return true
}
