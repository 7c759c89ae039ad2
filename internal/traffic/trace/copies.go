package trace

import "time"

const (
	// copyWindow is how long a packet may queue between two points of one capture.
	copyWindow = time.Second
	// sameInstant is how long a packet may take from one interface of a host to the next, with no queue between.
	sameInstant = time.Millisecond
	// maxSightings is how many different datagrams a copy may come after. Twice as many are kept.
	maxSightings = 1 << 14
)

// point is where a frame was captured, as far as the file says.
type point struct {
	fileInterface  int
	linuxInterface uint32
	// linuxWay says whether the frame was coming in, going out or passing through.
	linuxWay uint16
	vlan     uint16
	sender   [6]byte
	// anyInterface is set if the capture joins several interfaces without saying which is which.
	anyInterface bool
}

// fingerprint is what stays the same as a datagram crosses a bridge or a router. Checksums do not: a card may fill them in.
type fingerprint struct {
	flow, size int32
	ipID       uint16
	head       [16]byte
}

type sighting struct {
	point point
	at    time.Duration
}

// likeness is what a datagram is to the earlier ones.
type likeness int

const (
	sentAnew likeness = iota
	copied
	// inDoubt is a datagram that may have been sent twice or captured twice.
	inDoubt
)

// copyFinder tells a datagram that was captured again, at another point on its way, from one that was sent again.
// The second passes the first point again, however equal it is.
type copyFinder struct{ recent, older map[fingerprint]sighting }

func newCopyFinder() *copyFinder {
	return &copyFinder{map[fingerprint]sighting{}, map[fingerprint]sighting{}}
}

func (c *copyFinder) judge(flow int, s *segment, at time.Duration) likeness {
	key := fingerprint{int32(flow), int32(s.size), s.ipID, s.head}
	first, seen := c.recent[key]
	if !seen {
		first, seen = c.older[key]
	}
	result := sentAnew
	if seen {
		result = compare(first, s, (at - first.at).Abs())
	}
	if result != copied {
		c.remember(key, sighting{s.point, at})
	}
	return result
}

func compare(first sighting, s *segment, apart time.Duration) likeness {
	// A sender that numbers its packets gives two equal datagrams different IDs.
	numbered := s.ipID != 0
	switch {
	case first.point != s.point && apart <= copyWindow:
		return copied
	case apart > sameInstant:
		return sentAnew
	case numbered && s.point.anyInterface:
		return copied
	case numbered || s.point.anyInterface:
		return inDoubt
	}
	return sentAnew
}

func (c *copyFinder) remember(key fingerprint, s sighting) {
	if len(c.recent) == maxSightings {
		emptied := c.older
		clear(emptied)
		c.older = c.recent
		c.recent = emptied
	}
	c.recent[key] = s
}
