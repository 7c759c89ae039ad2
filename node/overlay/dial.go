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
	if len(p.addr) == 0 || o.crowd.dials >= maxDials || !o.congestion.allowsDial(o.now) || !o.dialAtSourcesCost(p) {
		return false
	}
	p.dialing, o.congestion.lastDial = true, o.now
	o.crowd.dials++
	return true
}

// dialCharge is what a dial has cost, until the peer answers it.
type dialCharge struct {
	open  bool
	payer wire.ID
}

// dialAtSourcesCost is the only caller of Driver.Dial. Every address but a join address is some peer's report, if only
// a lost neighbour's of itself, and may be a bystander's. So that peer pays, and nothing is dialled once it cannot.
func (o *Overlay) dialAtSourcesCost(p *peer) bool {
	dials := &o.accounts.of(p.source, o.now).dials
	if !dials.take(o.now, introductionRate, introductionBurst) {
		return false
	}
	if !o.crowd.affordsHandshake() {
		dials.refund()
		return false
	}
	p.charge = dialCharge{open: true, payer: p.source}
	o.stats.Dials++
	o.driver.Dial(p.id, p.addr, p.source)
	return true
}

// refundDial is for a hello on a link that this player dialled. The peer's own call would prove nothing of the address.
func (o *Overlay) refundDial(p *peer) {
	if p.charge.open {
		o.accounts.of(p.charge.payer, o.now).dials.refund()
		p.charge.open = false
	}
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
	if p.introduced {
		o.accounts.of(p.source, o.now).doubtedTo = o.now + hintLifetime
	}
	p.failures = min(p.failures+1, 4)
	p.departed, p.awaited, p.heard = true, false, o.now-DialTimeout
	p.notBefore = o.now + o.about(time.Duration(p.failures)*redialPause)
	o.noteNoAnswer(p.id)
	o.checkReady()
}
