package overlay

import "time"

// congestedDelay is the queueing on a link beyond which it counts as congested.
const congestedDelay = 300 * time.Millisecond

// noteCongestion finds out whether this player's own processor or uplink is behind, which delays most of its
// links at once. Handshakes are the heaviest load, and the ones that time out are repeated, so a congested
// player opens one link at a time until the queues have drained. No minority of peers can cause that.
func (o *Overlay) noteCongestion() {
	late := 0
	for _, p := range o.linked {
		if p.queueing > congestedDelay {
			late++
		}
	}
	o.congested = late > 2 && 2*late > len(o.linked)
}

func (o *Overlay) dialLimit() int {
	if o.congested {
		return 1
	}
	return maxDials
}
