package overlay

import (
	"cmp"
	"slices"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

const (
	// maxNeighbors and maxSoft bound memory when no limit is set.
	maxNeighbors = 1000
	maxSoft      = 128
	// minNeighbors is where a budget stops shrinking the AoI.
	minNeighbors = 6
	// crowdOffers is the most players named at once to, or by, a player at its limit.
	crowdOffers = 8
	// swapPause is the least time between two strangers dialled by a player at its limit.
	swapPause = 2 * time.Second
	// fullPause is how long a player that had no room is left alone.
	fullPause = 20 * time.Second
)

// crowd keeps the nearest neighbours when there are more than the limit or the budget allows.
type crowd struct {
	budget
	// limit is the most AoI neighbours for now, and ceiling the most ever.
	limit, ceiling int
	// near and dials count AoI neighbours and dials under way.
	near, dials int
	// batch is how many more dials may start before batchEnd.
	batch    int
	batchEnd time.Duration
	nextSwap time.Duration
	// reach is wire.Unlimited unless the limit is reached.
	reach    uint8
	reviewed time.Duration
}

func newCrowd(config *Config, now time.Duration) crowd {
	c := crowd{budget: newBudget(config.UploadBudget, now), reach: wire.Unlimited, ceiling: cmp.Or(config.MaxNeighbors, maxNeighbors)}
	if config.UploadBudget > 0 {
		c.ceiling = min(c.ceiling, config.UploadBudget/neighborCost)
	}
	c.limit = c.ceiling
	return c
}

func (c *crowd) full() bool { return c.reach != wire.Unlimited }

func (c *crowd) limited() bool { return c.full() || c.rate > 0 }

// effectiveAoI ends at the limit's reach, or at the nearest player that the limits have kept unlinked.
func (o *Overlay) effectiveAoI() float64 {
	radius := o.radius(o.crowd.reach)
	if here := o.here(); o.crowd.limited() {
		for _, p := range o.hints {
			if p.located && !p.departed {
				radius = min(radius, p.motionAt(o.now).Pos.Dist(here))
			}
		}
	}
	return radius
}

// radius turns a reach into metres.
func (o *Overlay) radius(reach uint8) float64 { return o.aoi * float64(reach) / wire.Unlimited }

// swapMargin is how much nearer a stranger must be to displace a neighbour. Without it a crowd would
// spend its budget on handshakes.
func (o *Overlay) swapMargin() float64 { return o.aoi / 5 }

// withinReach reports whether p, if it is at its limit, would make room for a player at pos.
func (o *Overlay) withinReach(p *peer, pos geom.Point) bool {
	return p.reach == wire.Unlimited || p.motionAt(o.now).Pos.Dist(pos)+o.swapMargin() < o.radius(p.reach)
}

func (o *Overlay) hasRoomFor(p *peer) bool {
	c, here := &o.crowd, o.here()
	if !o.withinReach(p, here) {
		return false
	}
	if c.full() {
		return o.now >= c.nextSwap && p.motionAt(o.now).Pos.Dist(here)+o.swapMargin() < o.radius(c.reach)
	}
	return c.near+c.dials < c.limit
}

func (o *Overlay) limitCrowd() {
	c := &o.crowd
	c.refill(o.now)
	if o.now-c.reviewed >= time.Second {
		c.reviewed = o.now
		if c.takeOverdrawn() {
			c.limit = max(min(c.limit, c.near)*9/10, min(minNeighbors, c.ceiling))
		} else {
			c.limit = min(c.limit+1, c.ceiling)
		}
	}
	o.ranked = o.ranked[:0]
	soft := 0
	for _, p := range o.linked {
		if p.near {
			o.ranked = append(o.ranked, p)
		} else if p.roles == wire.RoleSoft {
			soft++
		}
	}
	c.near, c.reach = min(len(o.ranked), c.limit), wire.Unlimited
	if len(o.ranked) >= c.limit {
		o.keepNearest()
	}
	if excess := soft - min(maxSoft, c.limit/4+8); excess > 0 {
		o.shedSoft(excess)
	}
}

func (o *Overlay) keepNearest() {
	c := &o.crowd
	rank := func(p *peer) float64 {
		if p.roles.Has(wire.RoleAoI) {
			return p.dist - o.swapMargin()/2
		}
		return p.dist
	}
	slices.SortStableFunc(o.ranked, func(a, b *peer) int { return cmp.Compare(rank(a), rank(b)) })
	for _, p := range o.ranked[c.limit:] {
		p.near = false
	}
	c.reach = uint8(min(o.ranked[c.limit-1].dist/o.aoi*wire.Unlimited, wire.Unlimited-1))
}

// shedSoft turns away the newest soft-state neighbours, first those that do not need this player to stay connected.
func (o *Overlay) shedSoft(excess int) {
	for _, spared := range [...]wire.Flags{wire.WantsBinding, 0} {
		for i := len(o.linked) - 1; i >= 0 && excess > 0; i-- {
			if p := o.linked[i]; p.roles == wire.RoleSoft && !p.near && p.flags&spared == 0 && p.outbox.backlog == 0 {
				o.sayBye(p, wire.ByeFull)
				o.closeSession(p)
				p.notBefore = o.now + fullPause
				excess--
			}
		}
	}
}
