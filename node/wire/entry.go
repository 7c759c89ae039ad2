package wire

import (
	"encoding/binary"
	"time"
)

const (
	// MaxEntries is the longest list of players in one message.
	MaxEntries = 250
	// MaxAge is the oldest news that an Entry can carry.
	MaxAge  = 24 * time.Hour
	ageUnit = 100 * time.Millisecond
)

// Entry is hearsay: what the sender knows of a third player.
type Entry struct {
	ID ID
	// State is predicted for the moment of sending.
	State
	// Age is how long ago anybody last heard from that player itself. It only grows as news is passed on.
	Age  time.Duration
	Addr Addr
}

func (e *Entry) append(b []byte) []byte {
	b = e.appendWith(append(b, e.ID[:]...), 0)
	b = binary.AppendUvarint(b, uint64((min(max(e.Age, 0), MaxAge)+ageUnit-1)/ageUnit))
	return appendBytes(b, e.Addr)
}

func (e *Entry) parse(r *reader) {
	e.ID = r.id()
	r.require(e.parseWith(r) == 0 && e.ID != ID{})
	e.Age = time.Duration(r.uvarint(uint64(MaxAge/ageUnit))) * ageUnit
	e.Addr = r.bytes(MaxAddr)
}

func appendEntries(b []byte, entries []Entry) []byte {
	b = append(b, byte(len(entries)))
	for i := range entries {
		b = entries[i].append(b)
	}
	return b
}

func parseEntries(r *reader, entries []Entry) []Entry {
	for n := r.upTo(MaxEntries); n > 0 && !r.failed; n-- {
		entries = append(entries, Entry{})
		entries[len(entries)-1].parse(r)
	}
	return entries
}
