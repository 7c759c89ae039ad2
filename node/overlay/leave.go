package overlay

import (
	"time"

	"github.com/quon/quon/node/wire"
)

// Leave tells every neighbour, with a list of the others to close the gap from, and closes all links.
func (o *Overlay) Leave(now time.Duration) {
	o.now, o.join.left = now, true
	for _, p := range o.linked {
		if !p.placed {
			continue
		}
		o.offerNeighbors(p, p.motionAt(now), 0)
		if len(o.linked) <= o.leaveList {
			for _, other := range o.linked {
				if other.placed {
					p.offer(other)
				}
			}
		}
		o.sayBye(p, wire.ByeLeaving)
	}
	for len(o.linked) > 0 {
		o.closeSession(o.linked[len(o.linked)-1])
	}
}

func (o *Overlay) sayBye(p *peer, bye wire.Bye) {
	o.out.Parts |= wire.HasBye
	o.out.Bye = bye
	o.send(p, true)
}

func (o *Overlay) receiveBye(p *peer, bye wire.Bye) {
	if bye == wire.ByeLeaving {
		o.depart(p)
		return
	}
	o.closeSession(p)
	p.notBefore = o.now + o.about(fullPause)
}
