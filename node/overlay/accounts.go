package overlay

import (
	"maps"
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	// Each peer may introduce a burst of players, then so many a second, and cause as many dials.
	// A player that answers is not counted, so only false reports run out.
	introductionBurst = 96
	introductionRate  = 2
	// Each peer may pass on a burst of seeks, then so many a second.
	seekBurst = 256
	seekRate  = 32
)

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

func (a *allowance) isFull(now time.Duration, rate float64) bool {
	return a.spent <= seconds(now-a.at)*rate
}

func (a *allowance) refund() { a.spent-- }

// accounts belong to identities and outlast links, so a peer gains nothing by linking again.
// The zero ID pays for saved contacts.
type accounts struct {
	byKey   map[uint64]*account
	sweptAt time.Duration
}

// of returns a peer's account, which must not be kept.
func (as *accounts) of(id wire.ID, now time.Duration) *account {
	if a := as.byKey[id.Key()]; a != nil {
		return a
	}
	if as.byKey == nil {
		as.byKey = map[uint64]*account{}
	}
	if now-as.sweptAt >= hintLifetime {
		as.sweptAt = now
		maps.DeleteFunc(as.byKey, func(_ uint64, a *account) bool { return a.isSettled(now) })
	}
	a := new(account)
	as.byKey[id.Key()] = a
	return a
}

func (as *accounts) doubts(id wire.ID, now time.Duration) bool {
	a := as.byKey[id.Key()]
	return a != nil && now < a.doubtedTo
}
