package overlay

import (
	"time"

	"github.com/quon/quon/quadtree"
)

const (
	// FailureTimeout is the silence after which a neighbour is dropped. With one hop and one step on top,
	// a crashed player is gone from every view within 5 s.
	FailureTimeout = 4400 * time.Millisecond
	// heartbeat is the longest silence toward a neighbour. It leaves time for four probes.
	heartbeat = 2750 * time.Millisecond
	// suspectAfter is the silence after which a neighbour is probed, every probeEvery.
	suspectAfter = heartbeat + 2*StepInterval
	probeEvery   = StepInterval * 3 / 2
	// stall is a gap between steps that means this process was not running.
	stall = time.Second
)

func (o *Overlay) suspects(p *peer) bool { return o.now-p.heard >= suspectAfter+o.congestion.backlog }

// forgiveStall keeps a player that was paused from blaming its neighbours, whose messages are still queued.
func (o *Overlay) forgiveStall() {
	if o.now-o.stepped < stall {
		return
	}
	for _, p := range o.linked {
		p.heard = max(p.heard, o.now-suspectAfter)
	}
}

func (o *Overlay) detectFailures() {
	for i := len(o.linked) - 1; i >= 0; i-- {
		p := o.linked[i]
		if o.now-p.heard < FailureTimeout {
			continue
		}
		if !p.placed {
			o.closeSession(p)
			o.giveUpDial(p)
			continue
		}
		o.stats.Failures++
		if p.roles != 0 {
			o.noteLoss(p)
		}
		o.depart(p)
	}
}

// depart drops a neighbour that has left or failed, and replaces it where it was a binding neighbour.
func (o *Overlay) depart(p *peer) {
	bound := o.bindings.nearest
	o.closeSession(p)
	p.departed, p.heard = true, o.now
	o.contacts.forget(p.id)
	for q := range bound {
		if bound[q] == p {
			o.replaceBinding(quadtree.Quadrant(q))
		}
	}
}
