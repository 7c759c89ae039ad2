package netem

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// Conditions is the state of the network. Loss and partitions may change while other goroutines ask for fates.
type Conditions struct {
	latency Latency
	jitter  time.Duration
	loss    atomic.Uint64 // the bits of a float64
	cutOff  atomic.Pointer[[]bool]
}

// NewConditions returns a whole network. Each packet's delay varies evenly by up to jitter either way,
// and the share loss of all packets never arrives.
func NewConditions(latency Latency, jitter time.Duration, loss float64) *Conditions {
	c := &Conditions{latency: latency, jitter: jitter}
	c.SetLoss(loss)
	c.Heal()
	return c
}

// Latency returns the delays without jitter.
func (c *Conditions) Latency() Latency { return c.latency }

// SetLoss changes the share of packets lost.
func (c *Conditions) SetLoss(share float64) { c.loss.Store(math.Float64bits(share)) }

// Partition cuts these hosts off from all others, in place of any earlier partition.
func (c *Conditions) Partition(hosts []int) {
	var cutOff []bool
	for _, host := range hosts {
		cutOff = append(cutOff, make([]bool, max(0, host+1-len(cutOff)))...)
		cutOff[host] = true
	}
	c.cutOff.Store(&cutOff)
}

// Heal ends the partition.
func (c *Conditions) Heal() { c.Partition(nil) }

// Side is 1 for a host that is cut off and 0 for the others. Only hosts on the same side reach each other.
func (c *Conditions) Side(host int) int {
	if cutOff := *c.cutOff.Load(); host < len(cutOff) && cutOff[host] {
		return 1
	}
	return 0
}

// Fate decides when one packet arrives, or would have if it is lost. It draws from rng only under jitter or loss.
func (c *Conditions) Fate(from, to int, rng *rand.Rand) (delay time.Duration, lost bool) {
	delay = c.latency.OneWay(from, to)
	// Varying by no more than the delay itself keeps the mean what the model says.
	if spread := min(c.jitter, delay); spread > 0 {
		delay += time.Duration(rng.Int64N(int64(2*spread+1))) - spread
	}
	loss := math.Float64frombits(c.loss.Load())
	return delay, c.Side(from) != c.Side(to) || loss > 0 && rng.Float64() < loss
}
