package overlay

import (
	"time"

	"github.com/quon/quon/node/wire"
)

// DialTimeout is how long the driver gives a dial.
const DialTimeout = 3 * time.Second

const (
	maxDials = 192
	// dialStagger delays the higher ID of a pair, so that the two seldom dial each other at once. It covers a handshake,
	// and the difference between their buffers.
	dialStagger = 1200 * time.Millisecond
	// A wave of dials starts with minBatch, or half of it, and goes on after batchTime.
	minBatch  = 16
	batchTime = 1200 * time.Millisecond
	// redialPause follows a link that the other side closed.
	redialPause = 600 * time.Millisecond
)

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
		within = max(within-dialStagger, 0)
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
		c.batchEnd, c.batch = o.now+batchTime, max(minBatch, len(o.peers)/2+1)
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
	if len(p.addr) == 0 || o.crowd.dials >= maxDials || !o.congestion.allowsDial(o.now) || !o.crowd.affordsHandshake() {
		return false
	}
	p.dialing, o.congestion.lastDial = true, o.now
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
	if p.introducer != nil {
		p.introducer.doubtedTo = o.now + hintLifetime
	}
	p.failures = min(p.failures+1, 4)
	p.departed, p.awaited, p.heard = true, false, o.now-DialTimeout
	p.notBefore = o.now + o.about(time.Duration(p.failures)*redialPause)
	o.contacts.forget(p.id)
	o.checkReady()
}
