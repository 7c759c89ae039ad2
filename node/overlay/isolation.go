package overlay

import (
	"errors"

	"github.com/quon/quon/node/protocol"
)

var (
	errLastFellSilent = errors.New("the last neighbour fell silent: it has crashed, or the network is down")
	errLastLeft       = errors.New("the last neighbour left or closed its link")
)

// isolation tells the application when a player that has joined loses its last neighbour, and has one again.
type isolation struct {
	*env
	table   *table
	join    *join
	healing *healing

	// hadNeighbor tells a first node that waits for players from one that has lost them.
	hadNeighbor bool
	// cause is nil unless the player is isolated.
	cause error
}

func (i *isolation) review() {
	switch {
	case i.table.hasNeighbor():
		i.hadNeighbor = true
		if i.cause != nil {
			i.cause = nil
			i.host.Event(protocol.Event{Kind: protocol.Connected})
		}
	case i.hadNeighbor && i.cause == nil && i.join.answered:
		i.cause = errLastLeft
		if i.healing.justLostMany() {
			i.cause = errLastFellSilent
		}
		i.host.Event(protocol.Event{Kind: protocol.Isolated})
	}
}
