package overlay

import (
	"math"
	"time"

	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

// A hint is dialled as a binding neighbour only if it is the nearest of its quadrant at both of these
// times from now. One that would hold the role for a moment is not worth a handshake.
const (
	bindingFrom  = 1 * time.Second
	bindingUntil = 5 * time.Second
)

// bindings are the nearest linked player in each quadrant, which is what keeps the mesh in one piece.
type bindings struct {
	// nearest[q] is linked and placed, or nil.
	nearest [4]*peer
	// backup[q] is the last binding neighbour outside the AoI before the present one.
	backup [4]contact
	// chosen is when nearest was last worked out; stale forces that at the next step.
	chosen time.Duration
	stale  bool
	// changed is when a quadrant last fell empty, which makes asking urgent.
	changed time.Duration
}

func (o *Overlay) chooseBindings() {
	b := &o.bindings
	if !b.stale && o.now-b.chosen < o.bindEvery-StepInterval/2 {
		return
	}
	b.chosen, b.stale = o.now, false
	for q, match := range o.nearestAfter(0, false) {
		o.bind(quadtree.Quadrant(q), match.Value)
	}
	for _, p := range o.linked {
		p.roles &^= wire.RoleBinding
	}
	for _, p := range b.nearest {
		if p != nil {
			p.roles |= wire.RoleBinding
		}
	}
	o.dialBetterBindings()
}

// nearestAfter predicts the nearest neighbour in each quadrant at a time from now.
func (o *Overlay) nearestAfter(d time.Duration, withHints bool) [4]quadtree.Match[*peer] {
	o.tree.Reset()
	for _, p := range o.linked {
		if p.placed || (withHints && p.located) {
			o.tree.Insert(p.motionAt(o.now+d).Pos.Clamp(o.world), p)
		}
	}
	if withHints {
		for _, p := range o.hints {
			if o.promising(p) {
				o.tree.Insert(p.motionAt(o.now+d).Pos.Clamp(o.world), p)
			}
		}
	}
	return o.tree.NearestPerQuadrant(o.heading().After(d).Pos.Clamp(o.world))
}

func (o *Overlay) bind(q quadtree.Quadrant, p *peer) {
	b := &o.bindings
	old := b.nearest[q]
	if old != nil && old != p && old.dist > o.aoi {
		b.backup[q].set(o.entryOf(old), old.id, o.now)
	}
	if old != nil && p == nil {
		b.changed = o.now
	}
	b.nearest[q] = p
}

// considerBinding gives a new neighbour the role at once, so that the first reply to it can say so.
func (o *Overlay) considerBinding(p *peer) {
	if q := quadtree.QuadrantOf(o.here(), p.pos); p.dist < o.bindingDistance(q) {
		o.bind(q, p)
		p.roles |= wire.RoleBinding
		o.bindings.stale = true
	}
}

func (o *Overlay) unbind(p *peer) {
	for q, bound := range o.bindings.nearest {
		if bound == p {
			o.bindings.nearest[q], o.bindings.stale, o.bindings.changed = nil, true, o.now
		}
	}
}

func (o *Overlay) bindingDistance(q quadtree.Quadrant) float64 {
	if p := o.bindings.nearest[q]; p != nil {
		return p.dist
	}
	return math.Inf(1)
}

func (o *Overlay) dialBetterBindings() {
	if len(o.hints) == 0 || o.join.seeking {
		return
	}
	for q, match := range o.nearestAfter(bindingFrom, true) {
		p := match.Value
		if p == nil || p.conn != nil || p.dialing {
			continue
		}
		current := o.bindingDistance(quadtree.Quadrant(q))
		if o.crowd.limited() && match.Pos.Dist(o.here())+o.swapMargin() > current {
			continue
		}
		if math.IsInf(current, 1) || o.staysBinding(p) {
			o.dial(p)
		}
	}
}

func (o *Overlay) staysBinding(p *peer) bool {
	for _, match := range o.nearestAfter(bindingUntil, true) {
		if match.Value == p {
			return true
		}
	}
	return false
}

// replaceBinding is the paper's backup rule, for a binding neighbour in quadrant q that has failed.
// Its first two steps, an AoI neighbour or else a soft-state neighbour, are both the nearest link left in
// the quadrant. With neither, the backup neighbour passes a Seek on to the right one.
func (o *Overlay) replaceBinding(q quadtree.Quadrant) {
	o.stats.Repairs++
	if o.nearestAfter(0, false)[q].Found {
		return
	}
	if backup := &o.bindings.backup[q]; backup.id != (wire.ID{}) {
		o.seekThrough(o.peerAt(backup), wire.GoalQuadrant+wire.Goal(q))
		backup.id = wire.ID{}
	}
}
