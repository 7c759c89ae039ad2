package overlay

import (
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

const (
	// linger keeps a link that neither side needs, in case one soon does again.
	linger      = 1800 * time.Millisecond
	shortLinger = 600 * time.Millisecond
	// turnReaction is the time to notice a turn and start dialling; the handshake comes on top.
	turnReaction = 800 * time.Millisecond
	// lookaheadBase, with three round trips, is how long before a predicted meeting a link is opened.
	lookaheadBase = 1200 * time.Millisecond

	// bufferHysteresis keeps a player that idles on the buffer's edge from flickering, as a share of the AoI radius.
	bufferHysteresis = 0.03
	// slowestRTT bounds what the buffer allows for. Beyond it the cause is often overload, which more links would feed.
	slowestRTT = 500 * time.Millisecond
	// A turn every restlessTurns, over restlessMemory, makes a player wholly restless.
	restlessTurns  = 5 * time.Second
	restlessMemory = time.Minute
)

// timing sizes the buffer from the round trips measured on new links.
type timing struct {
	// rtt follows the slow links: it rises quickly and falls slowly.
	rtt time.Duration
	// lookahead is how long before a predicted meeting the link is opened.
	lookahead time.Duration
	// handshake is the time from a turn to a working link, in seconds.
	handshake float64
	// speed is the player's own at the last step.
	speed float64
	// restless runs from 0, for a player that holds its course, to 1 for one that turns every few seconds.
	// Players of one game move alike, so it says how far any prediction can be trusted.
	restless float64
	turned   bool
}

func newTiming() (t timing) {
	const firstGuess = 300 * time.Millisecond
	t.rtt = firstGuess
	t.observe(firstGuess)
	return t
}

func (t *timing) observe(rtt time.Duration) {
	if rtt = min(rtt, slowestRTT); rtt > t.rtt {
		t.rtt += (rtt - t.rtt) / 4
	} else {
		t.rtt += (rtt - t.rtt) / 16
	}
	t.update()
}

// step follows the player's own movement.
func (t *timing) step(speed float64) {
	t.restless *= 1 - float64(StepInterval)/float64(restlessMemory)
	if t.turned {
		t.restless = min(t.restless+float64(restlessTurns)/float64(restlessMemory), 1)
	}
	t.speed, t.turned = speed, false
	t.update()
}

func (t *timing) update() {
	t.lookahead = time.Duration(float64(lookaheadBase+3*t.rtt) * (1 - t.restless/2))
	t.handshake = seconds(turnReaction+2*t.rtt) * (1 + t.restless)
}

// pace is the speed to allow for. Even a player that stands still may start to cross its AoI in 20 s.
func (t *timing) pace(aoi float64) float64 { return max(t.speed, aoi/10) }

// buffer is the distance beyond the AoI that covers a handshake after a turn, between players of a speed.
func (o *Overlay) buffer(speed float64) float64 {
	return min(o.bufferSpeeds*max(speed, o.timing.pace(o.aoi))*o.timing.handshake, o.aoi)
}

// meets reports whether two motions come within radius of each other in the given time.
func meets(a, b geom.Motion, within time.Duration, radius float64) bool {
	gap, closing := b.Pos.Sub(a.Pos), b.Vel.Sub(a.Vel)
	if along := -gap.Dot(closing); along > 0 {
		gap = gap.Add(closing.Scale(min(along/closing.Dot(closing), seconds(within))))
	}
	return gap.Dot(gap) <= radius*radius
}

// inBuffer reports whether p is predicted to be in the buffered AoI, widened by extra, within a time.
func (o *Overlay) inBuffer(p *peer, within time.Duration, extra float64) bool {
	return meets(o.heading(), p.motionAt(o.now), within, o.aoi+o.buffer(p.motion.Vel.Len())+extra)
}

// classify predicts where each neighbour is, and whether it is in the buffered AoI.
func (o *Overlay) classify() {
	self := o.heading()
	o.timing.step(o.self.motion.Vel.Len())
	for _, p := range o.linked {
		if p.placed {
			o.classifyPeer(p, self)
		}
	}
}

func (o *Overlay) classifyPeer(p *peer, self geom.Motion) {
	p.pos = p.motionAt(o.now).Pos
	p.dist = p.pos.Dist(self.Pos)
	if p.dist <= o.aoi || (p.inView && p.dist <= o.aoi*viewLeave) {
		p.near = true
		return
	}
	extra := 0.0
	if p.near {
		extra = o.aoi * bufferHysteresis
	}
	p.near = o.inBuffer(p, o.timing.lookahead, extra)
}

// settleRoles publishes each neighbour's roles, and closes the links that neither side needs.
func (o *Overlay) settleRoles() {
	for _, p := range o.linked {
		if !p.placed {
			continue
		}
		o.settleRole(p)
		// The peer's flags may be a heartbeat old, but it speaks up at once when it starts to want the link.
		if !p.parting && o.hasLingered(p) {
			o.rememberPeer(p)
			o.askToPart(p)
		}
	}
}

// hasLingered reports whether an unused link has been kept long enough, or would cost a heartbeat to keep longer.
func (o *Overlay) hasLingered(p *peer) bool {
	unused := o.now - p.needed
	return unused > shortLinger && (o.owesSignOfLife(p) || unused > linger && (unused > linger+turnStagger || o.goesFirst(p)))
}

func (o *Overlay) settleRole(p *peer) {
	p.roles &= wire.RoleBinding
	if p.near {
		p.roles |= wire.RoleAoI
	}
	if p.roles == 0 && p.flags&wants != 0 {
		p.roles = wire.RoleSoft
	}
	o.reviewView(p)
	if p.roles != 0 || p.inView || p.outbox.backlog > 0 {
		p.needed = max(p.needed, o.now)
	}
}
