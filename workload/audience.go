package workload

import "slices"

// maxAudience bounds what a player keeps if its driver never says Leave. Peers past it are still tallied,
// but with no jitter or order.
const maxAudience = 4096

// audience is the peers in a player's view.
type audience struct {
	peers map[[32]byte]*peer
	// order lists the peers as they entered.
	order [][32]byte
	// seats is how many others play in the match that the player hosts.
	seats int
}

func (a *audience) enter(id [32]byte) {
	if a.peers[id] != nil || len(a.peers) >= maxAudience {
		return
	}
	if a.peers == nil {
		a.peers = map[[32]byte]*peer{}
	}
	a.peers[id], a.order = &peer{}, append(a.order, id)
}

func (a *audience) leave(id [32]byte) {
	delete(a.peers, id)
	if i := slices.Index(a.order, id); i >= 0 {
		a.order = slices.Delete(a.order, i, i+1)
	}
}

// members returns the peers that have a seat in the hosted match.
func (a *audience) members() [][32]byte { return a.order[:min(a.seats, len(a.order))] }

// party counts the peers who say that they share a player's room, and those of them who came before it.
func (a *audience) party(tag uint16, own place) (mates, seniors int) {
	for _, p := range a.peers {
		if p.tag == tag && p.place.room == own.room && p.place.ticket != 0 {
			mates++
			if p.place.ticket < own.ticket {
				seniors++
			}
		}
	}
	return mates, seniors
}
