package wire

import "encoding/binary"

// Seek is routed greedily to the player nearest its origin, who answers directly. It serves joins,
// teleports, the backup rule and the search for islands.
type Seek struct {
	Nonce  uint32
	Origin Entry
	Hops   uint8
	Goal   Goal
	// Retry is set when an earlier attempt vanished on the way.
	Retry bool
	// Avoid marks a copy that goes round a player. It is that player's key, and otherwise 0.
	Avoid uint64
}

// The goal shares its byte with two flags.
const (
	seekRetry  = 1 << 7
	seekAvoids = 1 << 6
)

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
	b = append(s.Origin.append(binary.BigEndian.AppendUint32(b, s.Nonce)), s.Hops)
	goal := byte(s.Goal)
	if s.Retry {
		goal |= seekRetry
	}
	if s.Avoid == 0 {
		return append(b, goal)
	}
	return binary.LittleEndian.AppendUint64(append(b, goal|seekAvoids), s.Avoid)
}

func (s *Seek) parse(r *reader) {
	s.Nonce = r.uint32()
	s.Origin.parse(r)
	s.Hops = r.uint8()
	goal := r.uint8()
	s.Goal, s.Retry, s.Avoid = Goal(goal&^(seekRetry|seekAvoids)), goal&seekRetry != 0, 0
	r.require(s.Goal <= GoalQuadrant+3)
	if goal&seekAvoids != 0 {
		s.Avoid = binary.LittleEndian.Uint64(r.fixed(8))
		r.require(s.Avoid != 0)
	}
}

// Answer ends a Seek. The offers beside it are the seeker's neighbours, as far as the sender knows them.
type Answer struct {
	Nonce uint32
	Hops  uint8
}
