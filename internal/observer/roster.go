package observer

import (
	"bytes"
	"time"

	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

const (
	// maxNodes bounds what nodes can make the observer remember.
	maxNodes = 50_000
	// Contacts may fill only half of the roster, so that there is room for the nodes that count.
	maxNodesForContacts = maxNodes / 2
)

// roster is every node that the observer has heard of. It does no I/O and reads no clock.
type roster struct {
	nodes map[wire.ID]*knownNode
	// serial numbers the round under way.
	serial uint32
	// instant is the moment that the round asks about.
	instant time.Time
	traffic traffic
}

func newRoster() *roster { return &roster{nodes: map[wire.ID]*knownNode{}} }

// enrol returns the node with this ID, or nil if it is new and the roster already holds limit.
func (r *roster) enrol(id wire.ID, limit int) *knownNode {
	m := r.nodes[id]
	if m == nil && len(r.nodes) < limit && id != (wire.ID{}) {
		m = &knownNode{target: transport.Target{ID: id}}
		r.nodes[id] = m
	}
	return m
}

// nextRound sets aside the answers of the last round and drops the nodes that are not worth another dial.
func (r *roster) nextRound(now time.Time) {
	r.serial, r.instant = r.serial+1, now.Add(lead)
	for id, m := range r.nodes {
		m.earlier, m.snapshot = m.snapshot, nil
		if m.link == nil && m.standing(now) == forgotten {
			delete(r.nodes, id)
		}
	}
}

// take records a node's answer, and reports whether it named anyone new. An answer to an earlier round shows that
// the node lives, but describes another instant, so it is not scored.
func (r *roster) take(m *knownNode, s *wire.Snapshot, now time.Time, oneWay time.Duration) (news bool) {
	m.noteSign(now)
	m.answered, m.unanswered, m.pos = now, 0, s.Motion.Pos
	m.left, m.refusal = time.Time{}, nil
	m.dials.reset()
	onTime := s.Serial == r.serial && m.snapshot == nil
	if onTime {
		m.clock.note(s.Age, now, oneWay)
	}
	// One journal a round bounds what a node can make the observer hold.
	if m.journalled < s.Serial && s.Serial <= r.serial && r.serial-s.Serial <= maxUnanswered {
		m.journalled = s.Serial
		r.traffic.take(m, s)
	}
	if !onTime {
		return false
	}
	m.snapshot = s

	before := len(r.nodes)
	for i := range s.Neighbors {
		if n := r.enrol(s.Neighbors[i].ID, maxNodes); n != nil {
			n.noteSign(now)
			// A third party is believed only about a node that does not speak for itself.
			if n.snapshot == nil && n.earlier == nil {
				n.pos = s.Neighbors[i].Pos
				n.takeAddress(s.Neighbors[i].Addr, m.target.ID)
			}
		}
	}
	for i := range s.Contacts {
		if n := r.enrol(s.Contacts[i].ID, maxNodesForContacts); n != nil {
			n.mentioned = now
			// A contact may be old, so it never replaces an address.
			if len(n.target.Addr) == 0 {
				n.takeAddress(s.Contacts[i].Addr, m.target.ID)
			}
		}
	}
	return len(r.nodes) > before
}

// takeAddress copies addr, which would otherwise keep a whole snapshot in memory.
func (m *knownNode) takeAddress(addr wire.Addr, from wire.ID) {
	if len(addr) > 0 {
		m.target.Addr, m.target.From = bytes.Clone(addr), from
	}
}
