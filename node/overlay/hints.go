package overlay

import (
	"bytes"
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

// DialTimeout is how long the driver gives a dial.
const DialTimeout = 3 * time.Second

const (
	// hintLifetime is how long after a player was last heard by anybody that hearsay of it counts.
	hintLifetime = 12 * time.Second
	// dialStagger delays the higher ID of a pair, so that the two seldom dial each other at once.
	dialStagger = 700 * time.Millisecond

	maxHints = 2048
	maxDials = 192
	// A wave of dials starts with minBatch, or three fifths of it, and goes on after batchTime.
	minBatch  = 16
	batchTime = 1200 * time.Millisecond
	// redialPause follows a link that the other side closed.
	redialPause = 600 * time.Millisecond
	// departureSlack allows for the error in an entry's age.
	departureSlack = 500 * time.Millisecond
	// Each peer may introduce a burst of players, then so many a second. One that answers is not counted,
	// so only false introductions run out.
	introductionBurst = 96
	introductionRate  = 2
)

// hint is the state of a peer with no link. Hearsay may start a dial, and nothing else.
type hint struct {
	// learned is when the hint last changed.
	learned time.Duration
	// departed is set when the player left, failed or did not answer, at the time heard. Only later news
	// of it, or its own call, brings it back.
	departed  bool
	dialing   bool
	failures  uint8
	notBefore time.Duration
	// awaited is set from when a join's answer names the peer until it is placed or given up.
	awaited    bool
	introducer *peer
}

// promising reports whether a hint is worth a dial, given a reason.
func (o *Overlay) promising(p *peer) bool { return p.located && !p.departed && o.now >= p.notBefore }

// learn takes hearsay from a neighbour. It returns the peer, or nil if the news was not accepted.
func (o *Overlay) learn(from *peer, e *wire.Entry, latency time.Duration) *peer {
	heard := o.now - latency - e.Age
	if e.ID == o.config.ID || len(e.Addr) == 0 || !o.inWorld(e.Motion.Pos) || o.now-heard >= hintLifetime {
		return nil
	}
	p := o.peers[e.ID]
	switch {
	case p == nil:
	case p.conn != nil:
		return p
	case p.departed && heard <= p.heard+departureSlack:
		return nil
	case p.located && heard < p.heard:
		return p
	}
	readdressed := p != nil && !bytes.Equal(p.addr, e.Addr)
	if p == nil || p.departed || readdressed {
		burst := float64(introductionBurst)
		if o.in.Has(wire.HasAnswer) && o.isOwnJoin(o.in.Answer.Nonce) {
			burst += wire.MaxEntries
		}
		if len(o.hints) >= maxHints || !from.introductions.take(o.now, introductionRate, burst) {
			o.stats.Throttled++
			return nil
		}
		p = o.peerFor(e.ID)
		p.introducer, p.source, p.addr = from, from.id, append(p.addr[:0], e.Addr...)
	}
	if readdressed {
		p.notBefore = o.now
	}
	p.motion, p.at, p.reach, p.heard = e.Motion, o.now-latency, e.Reach, heard
	p.located, p.departed, p.learned = true, false, o.now
	return p
}

func (o *Overlay) receiveOffers(from *peer, offers []wire.Entry, latency time.Duration) {
	for i := range offers {
		if p := o.learn(from, &offers[i], latency); p != nil && p.conn == nil {
			o.dialIfDue(p)
		}
	}
	// Far from any binding neighbour, as after a crash, each round of offers brings a closer one.
	o.bindings.stale = o.bindings.stale || o.asks
}

// reviewHints dials the players that are about to come near, and forgets old news.
func (o *Overlay) reviewHints() {
	o.hints = slices.DeleteFunc(o.hints, func(p *peer) bool {
		if p.dialing || o.now-p.heard < hintLifetime || o.now < p.notBefore {
			o.dialIfDue(p)
			return false
		}
		p.forgotten, p.introducer = true, nil
		delete(o.peers, p.id)
		return true
	})
}

func (o *Overlay) dialIfDue(p *peer) {
	if p.dialing || !o.promising(p) || o.join.seeking {
		return
	}
	if p.awaited {
		if p.awaited = o.hasRoomFor(p); p.awaited {
			o.dialPaced(p)
		}
		return
	}
	within, extra := o.timing.lookahead, 0.0
	if !o.predicts {
		// Without velocities a hint is stale at once, so it has to be acted on when it comes.
		if o.now-p.learned > batchTime+StepInterval {
			return
		}
		extra = o.aoi * bufferHysteresis
	} else if o.config.ID.Compare(p.id) > 0 {
		within -= dialStagger
	}
	if o.inBuffer(p, within, extra) && o.hasRoomFor(p) {
		o.dialPaced(p)
	}
}

// dialPaced spreads a wave of handshakes, as on joining a crowd, over two batches: they are a player's
// highest bandwidth by far.
func (o *Overlay) dialPaced(p *peer) {
	c := &o.crowd
	if o.now >= c.batchEnd {
		c.batchEnd, c.batch = o.now+batchTime, max(minBatch, len(o.peers)*3/5)
	}
	if c.batch > 0 && c.affords(0) && o.dial(p) {
		c.batch--
		c.nextSwap = o.now + swapPause
	}
}

// dial reports whether p is linked or being dialled now.
func (o *Overlay) dial(p *peer) bool {
	if p.conn != nil || p.dialing {
		return true
	}
	if len(p.addr) == 0 || o.crowd.dials >= o.dialLimit() || !o.crowd.affordsHandshake() {
		return false
	}
	p.dialing = true
	o.crowd.dials++
	o.stats.Dials++
	o.driver.Dial(p.id, p.addr, p.source)
	return true
}

// DialFailed ends a Dial that made no link.
func (o *Overlay) DialFailed(now time.Duration, id wire.ID) {
	o.now = now
	if p := o.peers[id]; p != nil && p.dialing {
		o.endDial(p)
		o.giveUpDial(p)
	}
}

func (o *Overlay) endDial(p *peer) {
	if p.dialing {
		p.dialing = false
		o.crowd.dials--
	}
}

// giveUpDial pauses, for a few seconds at most, so that a player that comes back is soon found.
func (o *Overlay) giveUpDial(p *peer) {
	o.stats.FailedDials++
	p.failures = min(p.failures+1, 4)
	p.departed, p.awaited, p.heard = true, false, o.now-DialTimeout
	p.notBefore = o.now + o.about(time.Duration(p.failures)*redialPause)
	o.contacts.forget(p.id)
	o.checkReady()
}
