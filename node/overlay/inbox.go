package overlay

import (
	"errors"

	"github.com/quon/quon/node/wire"
)

var (
	errGap      = errors.New("a piece is missing")
	errOversize = errors.New("a message is over the size limit")
)

// inbox puts one peer's reliable messages together again. Each link brings pieces in order, starting from one that
// has no receipt yet, so a piece can come twice but never early.
type inbox struct {
	// next is the number of the piece to come.
	next    uint16
	partial []byte
	// owed is the cost of the pieces that came since the last receipt went out.
	owed int
	// used is set once a piece has come, and asked while the peer wants a receipt even if nothing has.
	used, asked bool
}

// take returns the message that a piece completes, if any. It is valid only until the next call.
func (b *inbox) take(g *wire.Game) (message []byte, complete bool, err error) {
	b.owed += costOf(len(g.Data))
	switch early := int16(g.Seq - b.next); {
	case early < 0:
		return nil, false, nil
	case early > 0:
		return nil, false, errGap
	}
	b.next++
	b.used = true
	if !g.Flags.Has(wire.Continued) {
		b.partial = nil // the sender may have given up the one before
	}
	if !g.Flags.Has(wire.Continued | wire.More) {
		return g.Data, true, nil
	}
	if len(b.partial)+len(g.Data) > wire.MaxReliable {
		return nil, false, errOversize
	}
	b.partial = append(b.partial, g.Data...)
	if g.Flags.Has(wire.More) {
		return nil, false, nil
	}
	message = b.partial
	b.partial = nil
	return message, true, nil
}

// addReceipt confirms on a message what has come. A goodbye repeats that, in case a datagram with it was lost.
func (b *inbox) addReceipt(m *wire.Message) {
	if b.owed > 0 || b.asked || b.used && m.Has(wire.HasBye) {
		m.Parts |= wire.HasReceipt
		m.Receipt = b.next
		b.owed = 0
		b.asked = false
	}
}
