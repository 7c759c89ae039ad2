package overlay

import (
	"cmp"
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	// firstHopPatience is how long a join waits for a first hop to take it before it tries another as well.
	firstHopPatience = 1200 * time.Millisecond
	// answerPatience, plus hopPatience for each AoI radius across the world, is the end-to-end timeout.
	answerPatience = 2500 * time.Millisecond
	hopPatience    = 40 * time.Millisecond
	// routedAttempts is how many joins may vanish on the way before the first hop is asked to answer itself.
	// The joiner then walks to its place, one closer binding neighbour after another.
	routedAttempts = 2
)

// join is the search for the player's own place, at the start or after a teleport.
type join struct {
	started time.Duration
	seeking bool
	// answered and ready are about the first join, and stay set.
	answered, ready, left bool
	// nonce is that of the first attempt; later ones count on from it, and an answer to any will do.
	nonce uint32
	// attempts counts all tries, taken those that a first hop acknowledged.
	attempts, taken uint32
	retryAt         time.Duration
	// seed is a join address that was reached, until a Seek has gone through it.
	seed *peer
	// saved holds the contacts of an earlier run. They stand in for the join addresses once seedsFailed is set.
	saved       []contact
	seedsFailed bool
	// waitsFor lists a join address that has no world yet, then the one that it waits for, and so on.
	waitsFor []wire.Entry
}

// Ready reports whether the join was answered and every peer that it named is linked or has timed out.
func (o *Overlay) Ready() bool { return o.join.ready }

// Joined reports whether the join was answered.
func (o *Overlay) Joined() bool { return o.join.answered }

func (o *Overlay) startSeeking() {
	j := &o.join
	if j.answered && len(o.linked) == 0 {
		return
	}
	// A player that keeps jumping has its place sought no faster than a first hop can answer.
	if !j.seeking {
		j.retryAt = o.now
	}
	j.retryAt = min(j.retryAt, o.now+firstHopPatience/2)
	j.seeking, j.nonce, j.attempts, j.taken = true, o.rng.Uint32(), 0, 0
	if j.answered {
		o.advanceJoin()
	}
}

func (o *Overlay) advanceJoin() {
	o.checkReady()
	j := &o.join
	if !j.seeking || o.now < j.retryAt {
		return
	}
	j.retryAt = o.now + o.about(firstHopPatience+time.Duration(min(j.attempts, 4))*firstHopPatience/4)
	if o.congested() && !j.answered {
		j.retryAt = o.now + o.about(congestedJoinPause)
	}
	j.attempts++
	switch {
	case j.answered && j.attempts > routedAttempts:
		o.stopSeeking()
	case j.answered && j.attempts == 1:
		if next := o.nextHop(&route{seek: o.ownSeek(wire.GoalPlace)}); next != nil {
			o.seekThrough(next, wire.GoalPlace)
		} else {
			o.stopSeeking() // nobody is known nearer the new place than those already linked
		}
	case j.answered && o.seekThroughContact(wire.GoalPlace):
	case j.attempts%2 == 0 && o.joinThroughContact():
	case o.config.Joins:
		o.driver.DialSeed()
	}
}

// joinThroughContact uses the position cache only once a first hop has taken the join. Until then it holds
// the reports of whoever dialled this player, and they may belong to another mesh.
func (o *Overlay) joinThroughContact() bool {
	j := &o.join
	if j.taken > 0 {
		return o.seekThroughContact(wire.GoalPlace)
	}
	if !j.seedsFailed || len(j.saved) == 0 {
		return false
	}
	first := o.peerAt(&j.saved[int(j.attempts/2)%len(j.saved)])
	if o.world == 0 {
		// The seek has to wait for the contact's hello, which brings the world.
		j.seed = first
		return o.dial(first)
	}
	o.seekThrough(first, wire.GoalPlace)
	return true
}

// SeedsFailed says that each join address has been dialled in vain, so that saved contacts may stand in for them.
func (o *Overlay) SeedsFailed() { o.join.seedsFailed = true }

// SeedReached ends a DialSeed: the player at a join address is linked.
func (o *Overlay) SeedReached(now time.Duration, id wire.ID) {
	o.now = now
	if p := o.peers[id]; p != nil && p.conn != nil {
		o.join.seed = p
		if o.world > 0 {
			o.seekThroughSeed()
		}
	}
}

func (o *Overlay) seekThroughSeed() {
	goal, seed := wire.GoalIsland, o.join.seed
	if o.join.seeking {
		goal = wire.GoalPlace
	}
	o.join.seed = nil
	o.seekThrough(seed, goal)
}

// ownSeek has no address: the first hop fills in the one that it sees.
func (o *Overlay) ownSeek(goal wire.Goal) wire.Seek {
	seek := wire.Seek{Origin: wire.Entry{ID: o.config.ID, State: o.state()}, Goal: goal}
	if goal != wire.GoalPlace {
		seek.Nonce = o.rng.Uint32()
		return seek
	}
	seek.Nonce, seek.Wary = o.join.nonce+o.join.attempts, o.join.taken > 0
	if o.join.taken >= routedAttempts {
		seek.Hops = maxHops
	}
	return seek
}

func (o *Overlay) isOwnJoin(nonce uint32) bool {
	return o.join.seeking && nonce-o.join.nonce <= o.join.attempts
}

// joinTaken starts the wait for an answer, once a first hop has the join.
func (o *Overlay) joinTaken() {
	o.join.taken++
	o.join.retryAt = o.now + answerPatience + time.Duration(min(o.world/o.aoi, maxHops))*hopPatience
}

func (o *Overlay) receiveAnswer(answer wire.Answer, named []wire.Entry) {
	if !o.isOwnJoin(answer.Nonce) {
		return
	}
	o.stopSeeking()
	o.crowd.batchEnd = o.now
	here := o.here()
	slices.SortFunc(named, func(a, b wire.Entry) int { return cmp.Compare(a.Motion.Pos.Dist2(here), b.Motion.Pos.Dist2(here)) })
	for i := range named {
		if p := o.peers[named[i].ID]; p != nil && !p.placed && (p.conn != nil || o.promising(p)) {
			if p.awaited = true; p.conn == nil {
				o.dialIfDue(p)
			}
		}
	}
	if !o.join.answered {
		o.join.answered = true
		o.join.saved = nil
		o.stats.JoinHops = int(answer.Hops)
	}
	o.checkReady()
}

func (o *Overlay) stopSeeking() {
	o.join.seeking, o.bindings.stale = false, true
}

func (o *Overlay) checkReady() {
	if o.join.ready || !o.join.answered {
		return
	}
	for _, list := range [...][]*peer{o.linked, o.hints} {
		for _, p := range list {
			if p.awaited {
				return
			}
		}
	}
	o.join.ready, o.stats.JoinTime = true, o.now-o.join.started
}
