package protocol

import (
	"math"

	"github.com/quon/quon/node/wire"
)

// Line is a Decision as people read it, in a log or a trace. What means nothing for the action is left zero.
type Line struct {
	Action  Action `json:"action"`
	Peer    string `json:"peer,omitzero"`
	Because Cause  `json:"because,omitzero"`
	Source  string `json:"source,omitzero"`
	// Roles is empty, but not nil, for a peer that has none.
	Roles []string `json:"roles,omitzero"`
	// Distance is in metres, to the centimetre, and Silence in seconds, to the millisecond.
	Distance *float64 `json:"distance_m,omitzero"`
	Silence  *float64 `json:"silence_s,omitzero"`
}

// Line spells a decision out, with the given names for players.
func (d Decision) Line(name func(wire.ID) string) Line {
	line := Line{Action: d.Action, Because: d.Cause}
	if d.Peer != (wire.ID{}) {
		line.Peer = name(d.Peer)
		if d.Distance >= 0 {
			line.Distance = new(math.Round(100*d.Distance) / 100)
		}
	}
	if d.Source != (wire.ID{}) {
		line.Source = name(d.Source)
	}
	if d.Action == RolesChanged || d.Action == Dropped {
		line.Roles = d.Roles.Names()
	}
	if d.Action == Suspected || d.Action == Dropped || d.Action == Resumed {
		line.Silence = new(float64(d.Silence.Milliseconds()) / 1000)
	}
	return line
}
