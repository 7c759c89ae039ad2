package node

import (
	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/wire"
)

// Delivery says how hard a message tries to arrive.
type Delivery uint8

const (
	// Reliable messages arrive once and in order, unless the receiver sees the sender leave first.
	Reliable Delivery = iota
	// Unreliable messages may be lost, but never wait for an earlier one and never come out of order.
	Unreliable
)

// The longest payloads, in bytes.
const (
	MaxReliable   = wire.MaxReliable
	MaxUnreliable = wire.MaxUnreliable
)

// The errors of Send and Broadcast.
var (
	ErrNotNeighbor = overlay.ErrNotNeighbor
	ErrTooLarge    = overlay.ErrTooLarge
	// ErrBacklog means that reliable messages to a neighbour piled up until its link was closed.
	ErrBacklog = overlay.ErrBacklog
)

// Broadcast sends a copy of data to every player in the AoI, and returns to how many.
func (n *Node) Broadcast(data []byte, delivery Delivery) (copies int, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return 0, ErrClosed
	}
	return n.overlay.Broadcast(n.clock.now(), data, delivery == Reliable)
}

// Send sends a copy of data to one neighbour, in the AoI or not.
func (n *Node) Send(to ID, data []byte, delivery Delivery) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return ErrClosed
	}
	return n.overlay.Send(n.clock.now(), to, data, delivery == Reliable)
}
