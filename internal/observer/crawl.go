package observer

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/quon/quon/node/transport"
)

const (
	dialTimeout    = 3 * time.Second
	resolveTimeout = 5 * time.Second
	// Dials under way at once. With dialTimeout they also bound what lying nodes can aim at a bystander.
	maxLikelyDials   = 64
	maxLongShotDials = 32
)

// dialSlots counts dials under way. Long shots have slots of their own, so that the dead never hold up the living.
type dialSlots struct{ likely, longShots int }

func (s *dialSlots) pool(likely bool) (used *int, limit int, longestWait time.Duration) {
	if likely {
		return &s.likely, maxLikelyDials, eagerRetry
	}
	return &s.longShots, maxLongShotDials, patientRetry
}

func (o *observer) keepResolving(ctx context.Context, name *joinName) {
	ticker := time.NewTicker(resolveEvery)
	defer ticker.Stop()
	for running := true; running; running = await(ctx, ticker.C, nil) {
		limit, cancel := context.WithTimeout(ctx, resolveTimeout)
		targets, err := o.transport.Resolve(limit, name.text)
		cancel()
		o.mu.Lock()
		name.resolved(targets, time.Now())
		o.noteProblem(ctx, name, err)
		o.mu.Unlock()
		wake(o.news)
	}
}

// noteProblem logs the first failure of a name of which no address works.
func (o *observer) noteProblem(ctx context.Context, name *joinName, err error) {
	if err == nil || ctx.Err() != nil {
		return
	}
	for _, e := range name.entries {
		if o.linked(e.peer) {
			return
		}
	}
	if name.problem == nil {
		o.log.Warn("cannot reach a join address", zap.String("join", name.text), zap.Error(err))
	}
	name.problem = err
}

// crawl dials every join address and every known node that has no link.
func (o *observer) crawl(ctx context.Context) {
	ticker := time.NewTicker(firstRetry / 2)
	defer ticker.Stop()
	for await(ctx, ticker.C, o.news) {
		o.mu.Lock()
		now := time.Now()
		o.dialEntries(ctx, now)
		o.dialNodes(ctx, now)
		o.mu.Unlock()
	}
}

func (o *observer) dialEntries(ctx context.Context, now time.Time) {
	for _, name := range o.names {
		for _, e := range name.entries {
			if o.linked(e.peer) {
				continue
			}
			o.dial(ctx, now, dial{target: e.target, retry: &e.dials, trusted: true, likely: true}, func(l *transport.Link, err error) {
				if err == nil {
					e.peer = l.Peer()
				} else if refused(err) || replaced(err) {
					e.refusal = err
				}
				o.noteProblem(ctx, name, err)
			})
		}
	}
}

func (o *observer) dialNodes(ctx context.Context, now time.Time) {
	for _, m := range o.roster.nodes {
		if m.link != nil || len(m.target.Addr) == 0 {
			continue
		}
		o.dial(ctx, now, dial{target: m.target, retry: &m.dials, likely: m.standing(now) <= silent}, func(_ *transport.Link, err error) {
			if replaced(err) && !m.answered.IsZero() {
				m.noteLeft(time.Now())
			}
		})
	}
}

type dial struct {
	target          transport.Target
	retry           *retry
	trusted, likely bool
}

// dial starts d if it is due and a slot is free. It calls done later, with the mutex held.
func (o *observer) dial(ctx context.Context, now time.Time, d dial, done func(*transport.Link, error)) {
	used, limit, longestWait := o.slots.pool(d.likely)
	if *used == limit || !d.retry.due(now, longestWait) {
		return
	}
	*used++
	d.retry.begin()
	o.workers.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		link, err := o.transport.Dial(ctx, d.target, d.trusted)
		o.mu.Lock()
		defer o.mu.Unlock()
		*used--
		d.retry.end(time.Now())
		done(link, err)
		wake(o.news)
	})
}

// refused reports whether the node belongs to another mesh.
func refused(err error) bool {
	_, ok := errors.AsType[*transport.RefusedError](err)
	return ok
}

// replaced reports whether another node answered than the one that was dialled.
func replaced(err error) bool {
	_, ok := errors.AsType[*transport.IdentityError](err)
	return ok
}
