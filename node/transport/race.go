package transport

import (
	"context"
	"errors"
	"time"
)

// attempt is one way of opening a path.
type attempt func(context.Context) (opened, error)

// firstOf starts each attempt when the one before has failed or had its head start, and keeps the
// first path that opens.
func firstOf(ctx context.Context, attempts []attempt) (opened, error) {
	switch len(attempts) {
	case 0:
		return opened{}, ErrNoAddress
	case 1:
		return attempts[0](ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	won, failed := make(chan opened), make(chan error, len(attempts))
	run := func(try attempt) {
		o, err := try(ctx)
		if err == nil {
			select {
			case won <- o:
				return
			case <-ctx.Done():
				o.path.abort(codeDone)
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
	return opened{}, errors.Join(errs...)
}
