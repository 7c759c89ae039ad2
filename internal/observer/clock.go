package observer

import "time"

// maxClockDrift is how far a node's clock may fall behind the observer's from one answer to the next.
const maxClockDrift = 200 * time.Microsecond

// nodeClock finds when a node took a snapshot. A request that was held up on its way is served late by as much,
// and at walking speed a tenth of a second would pass for half a metre of drift.
type nodeClock struct {
	// born is when the node's age was 0, going by its quickest answer.
	born time.Time
	age  time.Duration
}

// note takes the node's age in a snapshot, and the latest time at which that can have been taken.
func (c *nodeClock) note(age time.Duration, latest time.Time) {
	born, restarted := latest.Add(-age), age < c.age
	if known := c.born.Add(maxClockDrift); !c.born.IsZero() && !restarted && known.Before(born) {
		born = known
	}
	c.born, c.age = born, age
}

// until returns the time from the last snapshot to an instant. It is 0 if no round could have been that far off.
func (c *nodeClock) until(instant time.Time) time.Duration {
	if d := instant.Sub(c.born.Add(c.age)); d.Abs() <= patience {
		return d
	}
	return 0
}
