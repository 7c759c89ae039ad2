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

// Seek is routed greedily to the player nearest its origin, who answers directly. It serves joins,
// teleports, the backup rule and the search for islands.
type Seek struct {
	Nonce  uint32
	Origin Entry
	Hops   uint8
	Goal   Goal
}

// Goal says what the origin of a Seek is after.
type Goal uint8

const (
	// GoalPlace asks for all the origin's neighbours.
	GoalPlace Goal = iota
	// GoalIsland ends silently at the first player that already is the origin's neighbour.
	GoalIsland
	// GoalQuadrant plus a quadrant's number keeps the route inside that quadrant of the origin.
	GoalQuadrant
)

func (s *Seek) append(b []byte) []byte {
	return append(s.Origin.append(binary.BigEndian.AppendUint32(b, s.Nonce)), s.Hops, byte(s.Goal))
}

func (s *Seek) parse(r *reader) {
	s.Nonce = r.uint32()
	s.Origin.parse(r)
	s.Hops, s.Goal = r.uint8(), Goal(r.upTo(uint8(GoalQuadrant)+3))
}
