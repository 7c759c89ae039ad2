package transport

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"
)

const (
	// reserveWait is how long a join waits for a reservation, so that it is answered sooner.
	reserveWait = 1500 * time.Millisecond
	// reserveRetry is the least time between two searches for a relay.
	reserveRetry = 2 * time.Second
)

var errNoRelay = errors.New("the node at that address is no relay")

// reservation is a place at a relay.
type reservation struct {
	relay   knownRelay
	session *relaySession
}

// keepReservation keeps this node reachable through one relay, whatever becomes of its links.
func (t *Transport) keepReservation() {
	for t.ctx.Err() == nil {
		retryAt := time.Now().Add(reserveRetry)
		var attempts []func(context.Context) (reservation, error)
		for _, relay := range t.relays.candidates() {
			attempts = append(attempts, func(ctx context.Context) (reservation, error) { return t.reserve(ctx, relay) })
		}
		// A session that is not chosen ends once it has been idle.
		if chosen, err := race(t.ctx, attempts, func(reservation) {}); err == nil {
			t.stayAt(chosen)
		} else {
			t.config.Log.Debug("no reservation at a relay", zap.Error(err))
		}
		pause(t.ctx.Done(), time.Until(retryAt))
	}
}

// candidates returns where to reserve a place, best first. The spare comes before other strangers
// because all the clients of a lost relay were told the same one, and so find each other there.
func (r *relays) candidates() []knownRelay {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := slices.Clone(r.known)
	spare := r.spare
	if i := slices.IndexFunc(all, spare.same); i >= 0 && !all[i].trusted {
		spare = all[i]
		all = slices.Delete(all, i, i+1)
	}
	if !slices.ContainsFunc(all, spare.same) {
		all = slices.Insert(all, countTrusted(all), spare)
	}
	return slices.DeleteFunc(all, func(k knownRelay) bool { return !k.needed })
}

func (t *Transport) reserve(ctx context.Context, relay knownRelay) (reservation, error) {
	if relay.lost {
		// It may have restarted without an identity file. If its address is pinned, the probe fails.
		found, err := t.probe(ctx, t.directAttempts(anyone, address{{endpoint: relay.at}}, relay.trusted))
		if err != nil {
			return reservation{}, err
		}
		if !found.Relay {
			return reservation{}, errNoRelay
		}
		relay.id = found.Peer
	}
	s, err := t.startSession(relay)
	if err != nil {
		return reservation{}, err
	}
	return reservation{relay, s}, t.relays.awaitAnswer(ctx, s)
}

// awaitAnswer waits until a session is open and not silent.
func (r *relays) awaitAnswer(ctx context.Context, s *relaySession) (failure error) {
	err := r.await(ctx, func() bool {
		if s.state == ended {
			failure = cmp.Or(s.err, errRelaySilent)
		}
		return s.state == answering || s.state == ended
	})
	return cmp.Or(err, failure)
}

// stayAt advertises a relay until it falls silent.
func (t *Transport) stayAt(place reservation) {
	r := &t.relays
	place.relay.lost = false
	t.config.Log.Info("reachable through a relay", zap.Stringer("relay", place.relay.at))
	t.self.setRelay(route{place.relay.id, place.relay.shared})
	t.tellAddress()
	r.change(func() {
		r.remember(place.relay)
		r.own = place.session
	})
	if r.await(t.ctx, func() bool { return place.session.state != answering }) == nil {
		t.config.Log.Warn("lost the relay; trying again", zap.Stringer("relay", place.relay.at))
	}
}

// awaitReservation waits until the relay that this node advertises answers, and returns its session.
// It returns nil if that takes too long, or the node needs no relay.
func (r *relays) awaitReservation(ctx context.Context) (own *relaySession) {
	// An error leaves own nil.
	_ = r.await(ctx, func() bool {
		if r.own != nil && r.own.state == answering {
			own = r.own
		}
		return own != nil || !r.reserving
	})
	return own
}

// reservedForJoin waits a while for a reservation, if one is being made, and says whether it has come.
func (r *relays) reservedForJoin(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, reserveWait)
	defer cancel()
	return r.awaitReservation(ctx) != nil
}
