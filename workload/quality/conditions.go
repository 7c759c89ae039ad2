package quality

import (
	"errors"
	"fmt"
	"time"
)

// MaxDelay is the longest delay or jitter that can be scored.
const MaxDelay = time.Minute

const maxExperience = 10

// Conditions is what one player plays under.
type Conditions struct {
	// Delay is one way: half of a ping.
	Delay time.Duration
	// Jitter is as RFC 3550 defines it.
	Jitter time.Duration
	// Loss is the share of messages that never arrive, from 0 to 1.
	Loss float64
	// Late is the share of the messages that arrive which come after their deadline, from 0 to 1.
	Late float64
	// BurstRatio is the mean length of a run of losses over that of random loss. 0 stands for 1: random.
	BurstRatio float64
	// Client is the impairment by the player's equipment (IGCD), in rating points from 0 to 100.
	Client float64
	// Server is the impairment by whatever hosts the game (IGS), in rating points from 0 to 100.
	Server float64
	// Experience is the player's own allowance (A), from 0 to 10.
	Experience float64
}

// Validate names every figure that is out of range.
func (c Conditions) Validate() error {
	return errors.Join(
		within("one-way delay in ms", milliseconds(c.Delay), 0, milliseconds(MaxDelay)),
		within("jitter in ms", milliseconds(c.Jitter), 0, milliseconds(MaxDelay)),
		within("loss as a share (5% is 0.05)", c.Loss, 0, 1),
		within("late messages as a share (5% is 0.05)", c.Late, 0, 1),
		within("burst ratio", c.BurstRatio, 0, 100),
		c.checkBursts(),
		within("client impairment", c.Client, 0, highestGRF),
		within("server impairment", c.Server, 0, highestGRF),
		within("experience", c.Experience, 0, maxExperience),
	)
}

// checkBursts refuses runs shorter than one message. Runs of losses are 1/(1-loss) long at random, and runs of
// arrivals 1/loss, and the burst ratio scales both.
func (c Conditions) checkBursts() error {
	const rounding = 1e-9
	least := max(c.Loss, 1-c.Loss)
	if c.Loss > 0 && c.Loss <= 1 && c.BurstRatio > 0 && c.BurstRatio < least-rounding {
		return fmt.Errorf("burst ratio is %g; at a loss of %g it must be at least %.6g, since no run is shorter than one message", c.BurstRatio, c.Loss, least)
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func within(name string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %g; it must be from %g to %g", name, value, low, high)
}
