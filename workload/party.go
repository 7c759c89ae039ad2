package workload

import (
	"math"
	"time"

	"github.com/quon/quon/workload/traffic"
)

// Parties form with no coordinator and no knowledge of the mesh's size. Each category has a row of numbered
// rooms. A player rides to the first, and says in its actions which room it is in and since when. If a room
// is over its limit, those who came last move on together; a party that stays too small falls back one room.
// All decide at the same moments of the shared clock, so all see the same party.
const (
	reviewEvery   = 5 * time.Second
	fallBackEvery = 3 * time.Minute
	// settling is how long a newcomer waits to be heard before it decides anything.
	settling = 2 * time.Second
	// patience is how long a newcomer waits for a small party to grow.
	patience = 30 * time.Second
	// fullParty is the size up to which a party takes as many as its category allows.
	fullParty = 10
)

type membership struct {
	place
	arrived, reviewed time.Duration
}

func (c *category) formsParties() bool { return c.GroupSize.Max > 1 && c.Movement != traffic.Roam }

// partySizes returns how many stay when a party splits, and the size above which it does: late enough that
// those who move on are a party too. Traffic grows with the square of a party's size, so the usual one is
// the geometric middle of the category's range.
func (c *category) partySizes() (usual, limit int) {
	least, most := c.GroupSize.Min, c.GroupSize.Max
	usual = max(int(math.Round(math.Sqrt(float64(least*most)))), min(most, fullParty))
	return usual, min(most, usual+least)
}

// arrive ends a ride. The ticket is the second of arrival, with random bits to break ties.
func (w *walker) arrive(now time.Duration) {
	const tieBits = ticketBits - 32
	w.riding = false
	if w.category.formsParties() {
		w.party.ticket = uint64(uint32(now/time.Second))<<tieBits | (1 + w.rng.Uint64N(1<<tieBits-1))
		w.party.arrived, w.party.reviewed = now, now
	}
}

// reviewParty changes room if the party is too large for the player to stay, or too small to play.
func (w *walker) reviewParty(now time.Duration, heard *audience) {
	p := &w.party
	isTime := func(every time.Duration) bool { return now/every != p.reviewed/every }
	if p.ticket == 0 || !isTime(reviewEvery) {
		return
	}
	mayFallBack := isTime(fallBackEvery) && now-p.arrived >= patience && p.room > 0
	p.reviewed = now
	mates, seniors := heard.party(w.category.tag, p.place)
	usual, limit := w.category.partySizes()
	switch size := mates + 1; {
	case size > limit && seniors >= usual && now-p.arrived >= settling:
		p.room += uint16(seniors / usual)
	case size < w.category.GroupSize.Min && mayFallBack:
		p.room--
	default:
		return
	}
	w.chooseCentre()
	w.setOff(now, w.At(now).Pos)
}
