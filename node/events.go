package node

import (
	"slices"
	"time"

	"github.com/quon/quon/node/overlay"
)

// EventKind says what an Event is about.
type EventKind uint8

// For each peer a subscriber sees one Enter, then moves and messages, then one Leave.
const (
	// Enter: the peer came into the AoI, or sent a message from outside it.
	Enter = EventKind(overlay.Enter)
	// Move: the peer is off its predicted course, or changed its metadata. Between moves, predict from
	// Position and Velocity, or read Neighbors.
	Move = EventKind(overlay.Move)
	// Message: the peer sent Data.
	Message = EventKind(overlay.Message)
	// Leave: the peer is a tenth of the radius outside the AoI, has left the world, or has fallen silent.
	Leave = EventKind(overlay.Leave)
	// Overflow: the subscriber fell behind, and Missed events were dropped. The enters, moves and leaves that
	// follow bring it up to date.
	Overflow = Leave + 1
)

// String returns the kind's name in lower case.
func (k EventKind) String() string {
	if k < Enter || k > Overflow {
		return "unknown"
	}
	return [...]string{"enter", "move", "message", "leave", "overflow"}[k-Enter]
}

// Event is news of one peer. Its Meta and Data are shared among subscribers: do not change them.
type Event struct {
	Kind               EventKind
	Peer               ID
	Position, Velocity Point
	// Meta is set on Enter, and on the Move that reports a change of it.
	Meta map[string]string

	Data     []byte
	Delivery Delivery
	// Latency is how long a message was on its way.
	Latency time.Duration
	// Missed counts the peer's unreliable messages that were lost just before this one, or what an Overflow dropped.
	Missed int
}

func (n *Node) publish(e overlay.Event) {
	if len(n.subscriptions) == 0 {
		return
	}
	event := Event{
		Kind: EventKind(e.Kind), Peer: e.Peer, Position: e.Motion.Pos, Velocity: e.Motion.Vel, Meta: e.Meta,
		Data: slices.Clone(e.Data), Latency: e.Latency, Missed: e.Missed,
	}
	if e.Kind == overlay.Message && !e.Reliable {
		event.Delivery = Unreliable
	}
	for _, s := range n.subscriptions {
		s.offer(event)
	}
}
