package observer

import "time"

// maxClockDrift is how far a node's clock may fall behind the observer's from one answer to the next.
const maxClockDrift = 200 * time.Microsecond

// nodeClock finds when a node took a snapshot. A request that was held up on its way is served late by as much,
// and at walking speed a tenth of a second would pass for half a metre of drift.
type nodeClock struct {
	// born is when an answer sent at age 0 would have arrived, going by the quickest.
	born time.Time
	// oneWay is kept apart from it, because a new link's round trip may be far too long.
	age, oneWay time.Duration
}

// note takes the node's age in a snapshot, when that arrived, and the least delay of its link.
func (c *nodeClock) note(age time.Duration, arrived time.Time, oneWay time.Duration) {
	born, restarted := arrived.Add(-age), age < c.age
	if known := c.born.Add(maxClockDrift); !c.born.IsZero() && !restarted && known.Before(born) {
		born = known
	}
	*c = nodeClock{born, age, oneWay}
}

// at returns when the node had an age.
func (c *nodeClock) at(age time.Duration) time.Time { return c.born.Add(age - c.oneWay) }

// until returns the time from the last snapshot to an instant. It is 0 if no round could have been that far off.
func (c *nodeClock) until(instant time.Time) time.Duration {
	if d := instant.Sub(c.at(c.age)); d.Abs() <= patience {
		return d
	}
	return 0
}
