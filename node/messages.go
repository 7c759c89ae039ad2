package node

import (
	"fmt"

	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// Delivery says how hard a message tries to arrive.
type Delivery uint8

const (
	// Reliable messages arrive once and in order, unless both sides see the other leave first.
	Reliable Delivery = iota
	// Unreliable messages may be lost, but never wait for an earlier one and never come out of order.
	Unreliable
)

func (d Delivery) check() error {
	if d != Reliable && d != Unreliable {
		return fmt.Errorf("delivery %d is neither Reliable nor Unreliable", d)
	}
	return nil
}

// The longest payloads, in bytes.
const (
	MaxReliable   = wire.MaxReliable
	MaxUnreliable = wire.MaxUnreliable
)

// MaxBacklog is the most bytes of reliable messages that may be on their way to one neighbour. Each counts for its
// length and 32 bytes more.
const MaxBacklog = protocol.MaxBacklog

// The errors of Send and Broadcast.
var (
	ErrNotNeighbor = protocol.ErrNotNeighbor
	ErrTooLarge    = protocol.ErrTooLarge
	// ErrBacklog means that a reliable message did not fit MaxBacklog, and went to nobody. Try again later.
	ErrBacklog = protocol.ErrBacklog
)

// Broadcast sends a copy of data to every player in view, and returns to how many.
func (n *Node) Broadcast(data []byte, delivery Delivery) (copies int, err error) {
	if err := delivery.check(); err != nil {
		return 0, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return 0, ErrClosed
	}
	return n.driver.Broadcast(n.clock.now(), data, delivery == Reliable)
}

// Send sends a copy of data to one neighbour, in view or not.
func (n *Node) Send(to ID, data []byte, delivery Delivery) error {
	if err := delivery.check(); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return ErrClosed
	}
	return n.driver.Send(n.clock.now(), to, data, delivery == Reliable)
}
