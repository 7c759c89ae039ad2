package overlay

import "time"

const (
	// A link is late if its last message, within recentlyHeard, took lateDelay longer than its quickest.
	lateDelay     = 100 * time.Millisecond
	recentlyHeard = 1500 * time.Millisecond
	worstBacklog  = 2 * time.Second
	// A message waits for the processor about waitsPerHop times on its way. One wait counts for at most
	// worstWait, so that a single pause is not taken for overload.
	waitsPerHop = 6
	worstWait   = 500 * time.Millisecond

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
	// wait is how long work has waited for the processor of late.
	wait time.Duration
	// dialGap is the least time between dials, and 0 unless the player is congested.
	dialGap, lastDial time.Duration
}

func (o *Overlay) congested() bool { return o.congestion.dialGap > 0 }

// NoteWait takes, about twice a second, how long some work had to wait for the processor. Links cannot show a
// lasting backlog: on a new one it looks like distance.
func (o *Overlay) NoteWait(wait time.Duration) {
	o.congestion.wait += (min(wait, worstWait) - o.congestion.wait) / 16
}

func (o *Overlay) noteCongestion() {
	c := &o.congestion
	c.backlog = o.linkBacklog()
	excess := max(c.backlog, waitsPerHop*c.wait) - toleratedBacklog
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
