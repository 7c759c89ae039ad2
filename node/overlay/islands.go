package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

// An island is a part of the mesh that is whole in itself, so none of its players can tell that it is one.
// The test for it is to have a Seek for one's own position started somewhere else: if it ends at a stranger,
// the two are linked and the ordinary search for neighbours joins the rest.
const (
	// routineProbeEvery is the time between tests when nothing has happened.
	routineProbeEvery = 10 * time.Minute
	// seedProbeEvery is the time between tests through a join address. Only players with nobody to their
	// south-west, or a founder next, make them: every island has one, and a mesh of n players has about ln n.
	seedProbeEvery = 8 * time.Second
	// lonelyProbeEvery is the time between tries of a player with no links at all.
	lonelyProbeEvery = time.Second

	// Losing calamityShare of the neighbours within lossWindow is taken for a mass crash or a partition.
	calamityShare = 0.2
	lossWindow    = 5 * time.Second
	// alarm is how long tests stay frequent after that.
	alarm = time.Minute

	maxLost = 8
	// A lost neighbour is retried for briefRetries, or for longRetries after a calamity.
	briefRetries = 6 * time.Second
	longRetries  = 6 * time.Hour
	// The time between tries is minRetryGap, or the time since the loss over retryBackoff.
	minRetryGap  = 2 * time.Second
	retryBackoff = 10
)

type lostPeer struct {
	contact
	until time.Duration
}

type healing struct {
	lost []lostPeer
	// losses counts the neighbours lost since windowStart.
	losses                int
	windowStart, lastLoss time.Duration
	alarmEnd              time.Duration

	nextRetry, nextRoutine, nextSeed time.Duration
	turn                             int
	// repeats counts the tests to be made again, one a step.
	repeats int
}

func (h *healing) forget(id wire.ID) {
	h.lost = slices.DeleteFunc(h.lost, func(l lostPeer) bool { return l.id == id })
}

// noteLoss is called for a failed neighbour, before it is dropped.
func (o *Overlay) noteLoss(p *peer) {
	h := &o.healing
	if o.now-h.windowStart > lossWindow || h.losses == 0 {
		h.windowStart, h.losses = o.now, 0
	}
	h.losses++
	if len(h.lost) == maxLost {
		h.lost = slices.Delete(h.lost, 0, 1)
	}
	lost := lostPeer{until: o.now + briefRetries}
	lost.set(o.entryOf(p), p.id, o.now)
	h.lost, h.nextRetry = append(h.lost, lost), min(h.nextRetry, o.now+o.within(minRetryGap))

	before := len(o.linked) + h.losses - 1
	calamity := len(o.linked) == 1 || (h.losses > 1 && float64(h.losses) >= calamityShare*float64(before))
	if calamity {
		o.contacts.markUntested()
		h.lastLoss, h.alarmEnd = o.now, o.now+alarm
		for i := range h.lost {
			if o.now < h.lost[i].until {
				h.lost[i].until = max(h.lost[i].until, h.lost[i].heard+longRetries)
			}
		}
	}
	if calamity || (p.roles.Has(wire.RoleBinding) && o.heals) {
		h.nextRoutine = min(h.nextRoutine, o.now+o.within(time.Second))
	}
}

// noteNoAnswer forgets a contact. After a mass failure a test through a dead one has shown nothing, so it is made
// again through the next: the more have died, the more are tried.
func (o *Overlay) noteNoAnswer(id wire.ID) {
	if o.contacts.isUntested(id) {
		o.healing.repeats++
	}
	o.contacts.forget(id)
}

func (o *Overlay) searchForIslands() {
	h := &o.healing
	lonely := len(o.linked) == 0
	if !o.join.answered || o.join.seeking || o.congested() || (!o.heals && !lonely) {
		return
	}
	if lonely {
		h.nextRoutine, h.nextSeed = min(h.nextRoutine, o.now+lonelyProbeEvery), min(h.nextSeed, o.now+lonelyProbeEvery)
	}
	if o.now >= h.nextRoutine {
		o.seekThroughContact(wire.GoalIsland)
		gap := routineProbeEvery
		if o.now < h.alarmEnd {
			gap = lonelyProbeEvery + (o.now-h.lastLoss)/3
		}
		h.nextRoutine = o.now + o.about(gap)
	}
	if h.repeats > 0 {
		h.repeats--
		o.seekThroughContact(wire.GoalIsland)
	}
	if p := o.bindings.nearest[quadtree.SouthWest]; p != nil && p.flags&wire.Founder == 0 {
		h.nextSeed = o.now + seedProbeEvery/4
	} else if o.config.Joins && o.now >= h.nextSeed {
		h.nextSeed = o.now + o.about(seedProbeEvery)
		o.driver.DialSeed()
	}
	if len(h.lost) > 0 && o.now >= h.nextRetry {
		o.retryLost()
	}
}

// retryLost tests through the next lost neighbour: after a partition, they are the way to the other side.
func (o *Overlay) retryLost() {
	h := &o.healing
	h.lost = slices.DeleteFunc(h.lost, func(l lostPeer) bool { return o.now >= l.until })
	if len(h.lost) == 0 {
		return
	}
	h.turn++
	o.seekThrough(o.peerAt(&h.lost[h.turn%len(h.lost)].contact), wire.GoalIsland)
	h.nextRetry = o.now + o.about(max(minRetryGap, (o.now-h.lost[len(h.lost)-1].heard)/retryBackoff))
}
