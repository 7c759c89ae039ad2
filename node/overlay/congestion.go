package overlay

import "time"

const (
	// congestedDelay is the queueing on a link beyond which it counts as congested.
	congestedDelay = 300 * time.Millisecond
	// starvedLateness is how late steps come, on average, to a player whose processor is behind.
	// One step counts for at most worstLateness, so that a single pause is not taken for it.
	starvedLateness = 50 * time.Millisecond
	worstLateness   = 500 * time.Millisecond
	// congestedJoinPause is the time between a congested player's attempts to join.
	congestedJoinPause = 12 * time.Second
)

// noteCongestion finds out whether this player's own processor or uplink is behind, which delays its steps or
// most of its links at once. Handshakes are the heaviest load, and the ones that time out are repeated, so a congested
// player opens one link at a time until the queues have drained. No minority of peers can cause that.
func (o *Overlay) noteCongestion() {
	late := 0
	for _, p := range o.linked {
		if p.queueing > congestedDelay {
			late++
		}
	}
	o.lateness += (min(max(o.now-o.stepped-StepInterval, 0), worstLateness) - o.lateness) / 16
	o.congested = (late > 2 && 2*late > len(o.linked)) || o.lateness > starvedLateness
}

func (o *Overlay) dialLimit() int {
	if o.congested {
		return 1
	}
	return maxDials
}
