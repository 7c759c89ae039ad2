package overlay

import (
	"errors"
	"slices"
)

var (
	errLastFellSilent = errors.New("the last neighbour fell silent: it has crashed, or the network is down")
	errLastLeft       = errors.New("the last neighbour left or closed its link")
)

type isolation struct {
	// hadNeighbor tells a first node that waits for players from one that has lost them.
	hadNeighbor bool
	// cause is nil unless the player is isolated.
	cause error
}

// Isolation says how the player lost its last neighbour, and is nil unless it is isolated.
// Neither a joiner nor a first node that nobody has joined yet is isolated.
func (o *Overlay) Isolation() error { return o.isolation.cause }

// hasNeighbor needs no roles: of any players that have said where they are, the nearest is a binding neighbour.
func (o *Overlay) hasNeighbor() bool {
	return slices.ContainsFunc(o.linked, func(p *peer) bool { return p.placed })
}

func (o *Overlay) noteIsolation() {
	i := &o.isolation
	switch {
	case o.hasNeighbor():
		i.hadNeighbor = true
		if i.cause != nil {
			i.cause = nil
			o.driver.Event(Event{Kind: Connected})
		}
	case i.hadNeighbor && i.cause == nil && o.join.answered:
		i.cause = errLastLeft
		if o.healing.losses > 0 && o.healing.lastLoss == o.now {
			i.cause = errLastFellSilent
		}
		o.driver.Event(Event{Kind: Isolated})
	}
}
