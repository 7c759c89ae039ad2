package overlay

import (
	"maps"
	"time"

	"github.com/quon/quon/node/wire"
)

// allowance is a token bucket that starts full.
type allowance struct {
	spent float64
	at    time.Duration
}

// take spends one token of a bucket that holds burst and refills at rate a second.
func (a *allowance) take(now time.Duration, rate, burst float64) bool {
	a.spent = max(a.spent-seconds(now-a.at)*rate, 0)
	a.at = now
	if a.spent+1 > burst {
		return false
	}
	a.spent++
	return true
}

func (a *allowance) refund() { a.spent-- }

func (a *allowance) isFull(now time.Duration, rate float64) bool {
	return a.spent <= seconds(now-a.at)*rate
}

// account is what one peer's reports have cost this player lately.
type account struct {
	introductions, dials, seeks allowance
	// doubtedTo is how long its reports count for less, after one of its introductions failed.
	doubtedTo time.Duration
}

// isSettled reports whether the account has become as good as a new one.
func (a *account) isSettled(now time.Duration) bool {
	return now >= a.doubtedTo && a.introductions.isFull(now, introductionRate) &&
		a.dials.isFull(now, introductionRate) && a.seeks.isFull(now, seekRate)
}

// accounts belong to identities and outlast links, so a peer gains nothing by linking again.
// The zero ID pays for saved contacts.
type accounts struct {
	*env
	byKey   map[uint64]*account
	sweptAt time.Duration
	// doubtsTo is the latest doubtedTo of any, which saves most questions a search.
	doubtsTo time.Duration
}

// of returns a peer's account, which must not be kept.
func (as *accounts) of(id wire.ID) *account {
	if a := as.byKey[id.Key()]; a != nil {
		return a
	}
	if as.now-as.sweptAt >= as.HintLifetime {
		as.sweptAt = as.now
		maps.DeleteFunc(as.byKey, func(_ uint64, a *account) bool { return a.isSettled(as.now) })
	}
	a := new(account)
	as.byKey[id.Key()] = a
	return a
}

func (as *accounts) doubt(id wire.ID) {
	as.doubtsTo = as.now + as.HintLifetime
	as.of(id).doubtedTo = as.doubtsTo
}

func (as *accounts) doubts(id *wire.ID) bool {
	if as.now >= as.doubtsTo {
		return false
	}
	a := as.byKey[id.Key()]
	return a != nil && as.now < a.doubtedTo
}
