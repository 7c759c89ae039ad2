package netem

import "time"

// Lag says how much later than due the delayed packets left. An idle machine has about 1 ms; much more means that
// measured latencies describe the machine rather than the protocol.
type Lag struct {
	Packets        uint64
	Mean, P99, Max time.Duration
	// Overflowed counts packets dropped because too many were in flight.
	Overflowed uint64
}

// TakeLag returns the lag since the last call.
func (e *Emulator) TakeLag() Lag {
	e.mu.Lock()
	defer e.mu.Unlock()
	lag := e.lags.summary()
	e.lags = lags{}
	return lag
}

type lags struct {
	count, overflowed uint64
	total, worst      time.Duration
	byTick            [1000]uint64 // the last holds all later ones too
}

func (l *lags) add(lag time.Duration) {
	l.count++
	l.total += lag
	l.worst = max(l.worst, lag)
	l.byTick[min(int(lag/tick), len(l.byTick)-1)]++
}

func (l *lags) summary() Lag {
	lag := Lag{Packets: l.count, Mean: l.total / time.Duration(max(l.count, 1)), P99: l.worst, Max: l.worst, Overflowed: l.overflowed}
	var seen uint64
	for i, n := range l.byTick[:len(l.byTick)-1] {
		if seen += n; seen*100 >= l.count*99 {
			lag.P99 = min(time.Duration(i+1)*tick, l.worst)
			break
		}
	}
	return lag
}
