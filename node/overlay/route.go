package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

// route is a seek that this player holds until the next hop has acknowledged it.
type route struct {
	// seek.Origin was true at the time at.
	seek wire.Seek
	at   time.Duration
	// from is the previous hop, and nil for the player's own. next is nil while the seek is held back,
	// and is the origin when this player answers.
	from, next *peer
	sent, done bool
	// revisited is set if the seek has been here before.
	revisited bool
	deadline  time.Duration
	// tried holds the keys of next hops that stayed silent.
	tried []uint64
}

func (r *route) origin(now time.Duration) wire.Entry {
	e := r.seek.Origin
	e.Motion = e.Motion.After(now - r.at)
	e.Age += now - r.at
	return e
}

func (r *route) endsAt(p *peer) bool { return p.id == r.seek.Origin.ID }

func (r *route) mayTry(id wire.ID) bool {
	return id != r.seek.Origin.ID && id.Key() != r.seek.Avoid && !slices.Contains(r.tried, id.Key())
}
