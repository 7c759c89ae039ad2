package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/quadtree"
)

const (
	// FailureTimeout is the silence after which a neighbour is dropped. With one hop and one step on top,
	// a crashed player is gone from every view within 5 s. Any packet ends a silence, an acknowledgement too.
	FailureTimeout = 4400 * time.Millisecond
	// muteTimeout is how long a neighbour may send packets but no message, or messages but no receipt.
	muteTimeout = 12 * time.Second
	// heartbeat is the longest time between messages to a neighbour.
	heartbeat = 2900 * time.Millisecond
	// quietLink is the silence after which a heartbeat goes early. That leaves FailureTimeout room for an outage of
	// 2 s, and costs nothing once the two ends take turns.
	quietLink   = 1700 * time.Millisecond
	turnStagger = 3 * StepInterval
	// suspectAfter is the time without a message after which a neighbour is probed, every probeEvery.
	suspectAfter = heartbeat + 2*StepInterval
	probeEvery   = StepInterval * 3 / 2
	// stall is a gap between steps that means this process was not running.
	stall = time.Second
)

func (o *Overlay) suspects(p *peer) bool { return o.now-p.heard >= suspectAfter+o.congestion.backlog }

func (o *Overlay) probes(p *peer) bool { return o.suspects(p) || o.missesReceipt(p) }

// owesSignOfLife reports whether a heartbeat or a probe is due to p.
func (o *Overlay) owesSignOfLife(p *peer) bool {
	sinceTold := o.now - p.told.at
	if sinceTold < probeEvery {
		return o.now-p.alive >= suspectAfter+o.congestion.backlog && sinceTold > 0 // no time is left to wait for answers
	}
	quiet := min(sinceTold, o.now-p.alive)
	return sinceTold >= heartbeat || o.probes(p) ||
		quiet >= quietLink && (quiet >= quietLink+turnStagger || o.goesFirst(p))
}

// goesFirst says which end acts where one is enough. The other waits turnStagger longer.
func (o *Overlay) goesFirst(p *peer) bool { return o.config.ID.Compare(p.id) < 0 }

// expectPacket starts to look for the acknowledgement of a message.
func (p *peer) expectPacket() {
	if !p.awaitsPacket {
		p.awaitsPacket = true
		p.packets = p.conn.link.Received()
	}
}

// forgiveStall keeps a player that was paused from blaming its neighbours, whose messages are still queued.
func (o *Overlay) forgiveStall() {
	if o.now-o.stepped < stall {
		return
	}
	since := o.now - suspectAfter
	for _, p := range o.linked {
		p.heard = max(p.heard, since)
		p.alive = max(p.alive, since)
		p.outbox.awaited = max(p.outbox.awaited, since)
		p.outbox.pacedAwaited = max(p.outbox.pacedAwaited, since)
	}
}

func (o *Overlay) detectFailures() {
	for _, p := range slices.Backward(o.linked) {
		if p.awaitsPacket && p.placed && p.conn.link.Received() != p.packets {
			p.awaitsPacket = false
			p.alive = max(p.alive, o.stepped)
		}
		if o.now-p.alive >= FailureTimeout || o.now-p.heard >= muteTimeout || o.stuck(p) {
			o.fail(p)
		}
	}
}

// fail drops a peer that nothing gets through to, or from.
func (o *Overlay) fail(p *peer) {
	if !p.placed {
		o.dropSession(p)
		o.giveUpDial(p)
		return
	}
	o.stats.Failures++
	if p.roles != 0 {
		o.noteLoss(p)
	}
	p.abortLinks()
	o.depart(p)
}

// depart drops a neighbour that has left or failed, and replaces it where it was a binding neighbour.
func (o *Overlay) depart(p *peer) {
	bound := o.bindings.nearest
	o.closeSession(p)
	p.departed, p.heard = true, o.now
	o.contacts.forget(p.id)
	for q := range bound {
		if bound[q] == p && !o.join.left {
			o.replaceBinding(quadtree.Quadrant(q))
		}
	}
}
