package overlay

import "time"

// window is how many bytes may await a receipt. It doubles each round trip until a queue builds up on the path,
// and from then on holds that queue at a target.
type window struct {
	size, least, most int
	foundQueue        bool
}

// adapt takes a receipt for some of the bytes that were in flight, over a path whose round trip is rtt when it is
// empty, and longer by queueing now.
func (w *window) adapt(received, inFlight int, rtt, queueing, target time.Duration) {
	gain := 1.0
	if w.foundQueue = w.foundQueue || queueing > target; w.foundQueue {
		gain = float64(target-queueing) / float64(max(rtt+queueing, target))
	}
	// A window that is hardly used has not been shown to be too small.
	if gain < 0 || 2*inFlight >= w.size {
		w.resize(int(gain * float64(received)))
	}
}

func (w *window) resize(by int) { w.size = min(max(w.size+by, w.least), w.most) }
