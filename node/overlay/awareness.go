package overlay

import (
	"math"
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

// These two define the estimate, and change nothing that the player does.
const (
	// estimateWindow is the time over which the estimate forgets.
	estimateWindow = time.Minute
	// maxLateness bounds the blame for one late arrival, which may have teleported rather than walked in.
	maxLateness = time.Second
)

// awareness estimates the share of time that the player misses nobody. It sees only players that it meets
// in the end or hears of, so it cannot notice an island.
type awareness struct {
	*env
	table  *table
	avatar *avatar
	join   *join
	crowd  *crowd

	// unawareTo is the end of the last stretch counted, so that overlapping ones count once.
	unawareTo time.Duration
	// unaware and elapsed are seconds, fading with estimateWindow.
	unaware, elapsed float64
}

// noteArrival counts the time that a new neighbour has already been inside the AoI.
func (a *awareness) noteArrival(p *peer) {
	if p.dist > a.aoi || p.flags&wire.Arriving != 0 {
		return
	}
	self := a.avatar.heading()
	gap := p.pos.Sub(self.Pos)
	closing := p.motion.Vel.Sub(self.Vel)
	late := maxLateness
	if speed2 := closing.Dot(closing); speed2 > 0 {
		along := gap.Dot(closing)
		inside := (along + math.Sqrt(max(along*along+speed2*(a.aoi*a.aoi-gap.Dot(gap)), 0))) / speed2
		late = duration(min(inside, seconds(maxLateness)))
	}
	a.countUnaware(a.now - late)
}

func (a *awareness) countUnaware(from time.Duration) {
	if a.join.ready {
		missed := a.now - max(from, a.unawareTo)
		a.unaware += seconds(missed)
		a.stats.UnawareTime += missed
	}
	a.unawareTo = a.now
}

func (a *awareness) step() {
	if !a.canEstimate() {
		a.unawareTo = a.now
		return
	}
	step := a.now - a.stepped
	fade := max(1-float64(step)/float64(estimateWindow), 0)
	a.unaware *= fade
	a.elapsed = a.elapsed*fade + seconds(step)
	a.stats.ReadyTime += step
	if a.crowd.effectiveAoI() < a.crowd.metres(wire.Unlimited-1) || slices.ContainsFunc(a.table.hints, a.isOutOfReach) {
		a.countUnaware(a.stepped)
	}
}

// isOutOfReach reports whether others vouch for a player in the AoI that this one has dialled in vain.
func (a *awareness) isOutOfReach(p *peer) bool {
	return p.failures > 0 && p.hasPosition && !p.departed && p.motionAt(a.now).Pos.Dist(a.avatar.here()) <= a.aoi
}

// canEstimate needs a neighbour, because only neighbours can show that somebody was missed.
func (a *awareness) canEstimate() bool { return a.join.ready && a.table.hasNeighbor() }

func (a *awareness) estimate() (share float64, known bool) {
	if !a.canEstimate() || a.elapsed == 0 {
		return 0, false
	}
	return max(1-a.unaware/a.elapsed, 0), true
}
