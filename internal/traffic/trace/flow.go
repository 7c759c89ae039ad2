package trace

import (
	"math"
	"time"

	"github.com/quon/quon/workload/traffic"
)

// Flow is the packets of one direction and one client.
type Flow struct {
	Name      string            `json:"name"`
	Transport string            `json:"transport,omitempty"`
	Direction traffic.Direction `json:"direction,omitempty"` // empty for a flow that is not in use
	Packets   int               `json:"packets"`
	Seconds   float64           `json:"duration_s"`
	Size      Moments           `json:"size_bytes"`
	Gap       Moments           `json:"gap_ms"`
	Lag1      float64           `json:"lag1_autocorrelation"` // of size

	from, to            string // empty if the file names no endpoints
	firstSize, lastSize float64
	products            float64 // of each size and the next
	backwards           int     // packets stamped before the one they follow
	ties                int     // packets stamped like the one they follow
	clock               clock
}

// Moments sums up a series of numbers.
type Moments struct {
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`

	count, squares float64 // squares of the distances from the mean
}

// add takes one more number in, by Welford's method.
func (m *Moments) add(x float64) {
	if m.count == 0 {
		m.Min, m.Max = x, x
	}
	m.count++
	distance := x - m.Mean
	m.Mean += distance / m.count
	m.squares += distance * (x - m.Mean)
	m.SD, m.Min, m.Max = math.Sqrt(m.squares/m.count), min(m.Min, x), max(m.Max, x)
}

// clock turns the times of a flow into gaps.
type clock struct {
	last    time.Duration
	started bool
}

// advance returns the milliseconds since the previous packet, and false for the first.
func (c *clock) advance(at time.Duration) (gap float64, follows bool) {
	if follows = c.started; follows && at > c.last {
		gap = float64(uint64(at-c.last)) / float64(time.Millisecond) // unsigned, so that no two times overflow
	}
	c.last, c.started = at, true
	return gap, follows
}

func (f *Flow) add(at time.Duration, bytes int) {
	size := float64(bytes)
	if f.clock.started && at < f.clock.last {
		f.backwards++
	} else if f.clock.started && at == f.clock.last {
		f.ties++
	}
	if gap, follows := f.clock.advance(at); follows {
		f.Gap.add(gap)
		f.products += size * f.lastSize
	} else {
		f.firstSize = size
	}
	f.Packets++
	f.Size.add(size)
	f.lastSize = size
}

func (f *Flow) finish() {
	n, mean := float64(f.Packets), f.Size.Mean
	f.Seconds = f.Gap.Mean * (n - 1) / 1000
	if f.Size.squares > 0 {
		f.Lag1 = (f.products - mean*(2*n*mean-f.firstSize-f.lastSize) + (n-1)*mean*mean) / f.Size.squares
	}
}

func flowBetween(from, to string) *Flow { return &Flow{Name: from + " > " + to, from: from, to: to} }

// flow describes the endpoints of a capture. A server port of 0 leaves the direction open.
func (e endpoints) flow(serverPort uint16) *Flow {
	f := flowBetween(e.from.String(), e.to.String())
	if f.Transport = "udp"; e.tcp {
		f.Transport = "tcp"
	}
	if serverPort != 0 && e.from.Port() != e.to.Port() {
		if f.Direction = traffic.Client; e.from.Port() == serverPort {
			f.Direction = traffic.Server
		}
	}
	return f
}
