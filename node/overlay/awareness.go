package overlay

import (
	"math"
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	// estimateWindow is the time over which the estimate forgets.
	estimateWindow = time.Minute
	// maxLateness bounds the blame for one late arrival, which may have teleported rather than walked in.
	maxLateness = time.Second
)

// awareness estimates the share of time that the player misses nobody. It sees only players that it meets
// in the end or hears of, so it cannot notice an island.
type awareness struct {
	// unawareTo is the end of the last stretch counted, so that overlapping ones count once.
	unawareTo time.Duration
	// unaware and elapsed are seconds, fading with estimateWindow.
	unaware, elapsed float64
}

// noteLateArrival counts the time that a new neighbour has already been inside the AoI.
func (o *Overlay) noteLateArrival(p *peer) {
	if p.dist > o.aoi || p.flags&wire.Arriving != 0 {
		return
	}
	self := o.heading()
	gap, closing := p.pos.Sub(self.Pos), p.motion.Vel.Sub(self.Vel)
	late := maxLateness
	if speed2 := closing.Dot(closing); speed2 > 0 {
		along := gap.Dot(closing)
		inside := (along + math.Sqrt(max(along*along+speed2*(o.aoi*o.aoi-gap.Dot(gap)), 0))) / speed2
		late = duration(min(inside, seconds(maxLateness)))
	}
	o.countUnaware(o.now - late)
}

func (o *Overlay) countUnaware(from time.Duration) {
	a := &o.awareness
	if o.join.ready {
		missed := o.now - max(from, a.unawareTo)
		a.unaware += seconds(missed)
		o.stats.UnawareTime += missed
	}
	a.unawareTo = o.now
}

func (o *Overlay) estimateAwareness() {
	a, step := &o.awareness, o.now-o.stepped
	if !o.canEstimate() {
		a.unawareTo = o.now
		return
	}
	fade := max(1-float64(step)/float64(estimateWindow), 0)
	a.unaware, a.elapsed = a.unaware*fade, a.elapsed*fade+seconds(step)
	o.stats.ReadyTime += step
	missing := o.effectiveAoI() < o.radius(wire.Unlimited-1)
	here := o.here()
	for _, p := range o.hints {
		// Vouched for by others, and yet out of this player's reach.
		missing = missing || (p.failures > 0 && p.located && !p.departed && p.motionAt(o.now).Pos.Dist(here) <= o.aoi)
	}
	if missing {
		o.countUnaware(o.stepped)
	}
}

// canEstimate needs a neighbour, because only neighbours can show that somebody was missed.
func (o *Overlay) canEstimate() bool { return o.join.ready && o.hasNeighbor() }

func (o *Overlay) awarenessEstimate() (share float64, known bool) {
	a := &o.awareness
	if !o.canEstimate() || a.elapsed == 0 {
		return 0, false
	}
	return max(1-a.unaware/a.elapsed, 0), true
}
