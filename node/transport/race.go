package transport

import (
	"context"
	"errors"
	"time"
)

// dialStagger is the head start of each attempt over the next.
const dialStagger = 300 * time.Millisecond

// attempt is one way of opening a path.
type attempt = func(context.Context) (opened, error)

// firstOf races attempts, and keeps the first path that opens.
func firstOf(ctx context.Context, attempts []attempt) (opened, error) {
	return race(ctx, attempts, func(late opened) { late.path.abort(codeDone) })
}

// race starts each attempt when the one before has failed or had its head start. It returns the first
// result, and discards any later one.
func race[T any](ctx context.Context, attempts []func(context.Context) (T, error), discard func(T)) (none T, _ error) {
	switch len(attempts) {
	case 0:
		return none, ErrNoAddress
	case 1:
		return attempts[0](ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	won := make(chan T)
	failed := make(chan error, len(attempts))
	run := func(try func(context.Context) (T, error)) {
		o, err := try(ctx)
		if err == nil {
			select {
			case won <- o:
				return
			case <-ctx.Done():
				discard(o)
				err = context.Cause(ctx)
			}
		}
		failed <- err
	}
	var errs []error
	for started := 0; len(errs) < len(attempts); {
		var headStart <-chan time.Time
		if started < len(attempts) {
			go run(attempts[started])
			started++
			headStart = time.After(dialStagger)
		}
		select {
		case o := <-won:
			return o, nil
		case err := <-failed:
			errs = append(errs, err)
		case <-headStart:
		}
	}
	return none, errors.Join(errs...)
}
