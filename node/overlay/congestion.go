package overlay

import "time"

const (
	// A link is late if its last message, within recentlyHeard, took lateDelay longer than its quickest.
	lateDelay     = 100 * time.Millisecond
	recentlyHeard = 1500 * time.Millisecond
	worstBacklog  = 2 * time.Second
	// Late steps show a processor that is behind before any link does. They count lateStepWeight times over,
	// and one for at most worstLateness, so that a single pause is not taken for overload.
	lateStepWeight = 6
	worstLateness  = 500 * time.Millisecond

	// Beyond toleratedBacklog, dials are dialGapGain times the excess apart. The gap fades over dialGapMemory,
	// so that those held back do not all start at once.
	toleratedBacklog = 200 * time.Millisecond
	dialGapGain      = 6
	dialGapMemory    = 1500 * time.Millisecond
	// congestedJoinPause is the time between a congested player's attempts to join.
	congestedJoinPause = 12 * time.Second
)

// congestion keeps a player whose processor or uplink is behind from adding to the load. Delay alone would cause
// probes, crossed dials and redials, which cause more delay; so the longer the queue, the less of each is sent.
type congestion struct {
	// backlog is how long messages now wait in queues. It is 0 unless most links are late, so no one peer can cause it.
	backlog time.Duration
	// lateness is how long after its time a step has come of late.
	lateness time.Duration
	// dialGap is the least time between dials, and 0 unless the player is congested.
	dialGap, lastDial time.Duration
}

func (o *Overlay) congested() bool { return o.congestion.dialGap > 0 }

func (o *Overlay) noteCongestion() {
	c := &o.congestion
	c.backlog = o.linkBacklog()
	c.lateness += (min(max(o.now-o.stepped-StepInterval, 0), worstLateness) - c.lateness) / 16
	excess := max(c.backlog, lateStepWeight*c.lateness) - toleratedBacklog
	if c.dialGap = max(c.dialGap-c.dialGap/(dialGapMemory/StepInterval), dialGapGain*excess); c.dialGap < StepInterval {
		c.dialGap = 0
	}
}

func (o *Overlay) linkBacklog() time.Duration {
	var heard, late int
	var waited time.Duration
	for _, p := range o.linked {
		if p.placed && o.now-p.heard < recentlyHeard {
			heard++
			if p.queueing > lateDelay {
				late, waited = late+1, waited+min(p.queueing, worstBacklog)
			}
		}
	}
	if late <= 2 || 2*late <= heard {
		return 0
	}
	return waited / time.Duration(late)
}

func (c *congestion) allowsDial(now time.Duration) bool { return now-c.lastDial >= c.dialGap }
