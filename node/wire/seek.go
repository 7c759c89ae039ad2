package wire

import "encoding/binary"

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

// Answer ends a Seek. The offers beside it are the seeker's neighbours, as far as the sender knows them.
type Answer struct {
	Nonce uint32
	Hops  uint8
}
