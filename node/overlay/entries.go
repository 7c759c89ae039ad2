package overlay

import (
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// entryRoom is the longest encoding of an entry, less its address.
const entryRoom = 52

// entryList holds the entries of one message. It is reused, so that a steady state allocates nothing.
type entryList struct {
	entries []wire.Entry
	addrs   []byte
}

func (l *entryList) reset() {
	l.entries = l.entries[:0]
	l.addrs = l.addrs[:0]
}

// screen returns what of an address the peer on a link may be told, or believed about. It is valid until reset.
func (l *entryList) screen(link protocol.Link, addr wire.Addr) wire.Addr {
	start := len(l.addrs)
	l.addrs = link.AppendShareable(l.addrs, addr)
	return l.addrs[start:]
}

// describe fits an entry for sending to p. Its address is empty if p may not have it.
func (l *entryList) describe(p *peer, e wire.Entry, world float64) wire.Entry {
	e.Addr = l.screen(p.conn.link, e.Addr)
	e.Motion.Pos = e.Motion.Pos.Clamp(world)
	return e
}
