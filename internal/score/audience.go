package score

import (
	"slices"
	"time"

	"github.com/quon/quon/quadtree"
	"github.com/quon/quon/workload"
)

// indexLife is how long one index of places serves. A player that jumps or starts to count is found within it.
const indexLife = 100 * time.Millisecond

// audiences finds who was truly in a sender's AoI. It is asked in order of time.
type audiences struct {
	players []*player
	aoi     float64

	places  quadtree.Tree[*player]
	indexed time.Duration
	// reach is the AoI, and as far as anybody goes while the index serves.
	reach float64
}

func (a *audiences) reset(players []*player, aoi float64) {
	a.players = players
	a.aoi = aoi
	a.indexed = never
	fastest := 0.0
	for _, p := range players {
		for _, m := range p.track {
			fastest = max(fastest, m.Vel.Len())
		}
	}
	a.reach = aoi + fastest*indexLife.Seconds()
}

func (a *audiences) index(at time.Duration) {
	a.indexed = at
	a.places.Reset()
	for _, p := range a.players {
		if pos, ok := p.position(at); ok {
			a.places.Insert(pos, p)
		}
	}
}

// appendDue appends the players that should get a message.
func (a *audiences) appendDue(due []*player, sender *player, send *workload.Send) []*player {
	centre, ok := sender.position(send.At)
	if !ok {
		return due
	}
	if a.indexed == never || send.At-a.indexed > indexLife {
		a.index(send.At)
	}
	first := len(due)
	for place := range a.places.Range(centre, a.reach) {
		if pos, ok := place.Value.position(send.At); ok && place.Value != sender && pos.Dist2(centre) <= a.aoi*a.aoi {
			due = append(due, place.Value)
		}
	}
	if send.Match != nil {
		due = due[:first+len(seated(due[first:], send.Match))]
	}
	return due
}

// seated keeps the members of a match, and for each empty seat a player that the host should have given it to.
func seated(near []*player, match *workload.Match) []*player {
	empty := match.Seats - len(match.Members)
	return slices.DeleteFunc(near, func(p *player) bool {
		if slices.Contains(match.Members, [32]byte(p.id)) {
			return false
		}
		empty--
		return empty < 0
	})
}
