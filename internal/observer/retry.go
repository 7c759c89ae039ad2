package observer

import "time"

const (
	firstRetry = time.Second
	// eagerRetry and patientRetry are the longest waits for a node that seems to live, and for any other.
	eagerRetry   = 2 * time.Second
	patientRetry = 30 * time.Second
)

// retry spaces the dials to one node or address. Only an answer resets it: a handshake may still end in a refusal.
type retry struct {
	dialling bool
	tries    int
	ended    time.Time
}

// due reports whether to dial now. The wait doubles with each try, up to longest.
func (r *retry) due(now time.Time, longest time.Duration) bool {
	return !r.dialling && (r.tries == 0 || now.Sub(r.ended) >= min(firstRetry<<min(r.tries-1, 8), longest))
}

func (r *retry) begin() {
	r.dialling = true
	r.tries++
}

func (r *retry) end(now time.Time) { r.dialling, r.ended = false, now }

func (r *retry) reset() { r.tries = 0 }
