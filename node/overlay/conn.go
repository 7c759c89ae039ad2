package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/node/protocol"
)

// conn is the overlay's end of a link.
type conn struct {
	overlay *overlay
	link    protocol.Link
	// peer is nil once the overlay is done with the link.
	peer *peer
	// serial is the dialler's number for the link, once its hello is known.
	serial                   uint16
	helloSent, helloReceived bool
}

// Receive takes one message. Whatever is malformed is dropped and counted.
func (c *conn) Receive(now time.Duration, msg []byte, reliable bool) (protocol.Hop, bool) {
	c.overlay.env.now = now
	return c.overlay.receiver.receive(c, msg, reliable)
}

// Down takes the end of the link.
func (c *conn) Down(now time.Duration) {
	c.overlay.env.now = now
	c.overlay.sessions.lose(c, protocol.LinkEnded)
}

// links are the connections of one session: the one in use, and any duplicates that are still read.
type links struct {
	all []*conn
	// carrier is the link that was last both in use and greeted.
	carrier *conn
	// ours and theirs number the session at each end. theirs is known once greeted is set.
	ours, theirs uint32
	greeted      bool
}

func (l *links) remove(c *conn) {
	l.all = slices.DeleteFunc(l.all, func(other *conn) bool { return other == c })
}

func (l *links) close(c *conn) {
	l.remove(c)
	c.peer = nil
	c.link.Close()
}

// abort ends them without a wait for what they still hold.
func (l *links) abort() {
	for _, c := range l.all {
		c.link.Abort()
	}
}

// best picks the same link as the other end will: one that the lower ID dialled, then the oldest.
func (l *links) best(isLowerID bool) *conn {
	better := func(a, b *conn) bool {
		switch {
		case a.helloReceived != b.helloReceived:
			return a.helloReceived
		case a.link.Dialed() != b.link.Dialed():
			return a.link.Dialed() == isLowerID
		}
		return int16(a.serial-b.serial) < 0
	}
	best := l.all[0]
	for _, c := range l.all[1:] {
		if better(c, best) {
			best = c
		}
	}
	return best
}

// keepOnly closes the duplicates, once the peer has been seen to use the same link as this player.
func (l *links) keepOnly(kept *conn) {
	for _, c := range slices.Backward(l.all) {
		if c != kept && c.helloReceived {
			l.close(c)
		}
	}
}
