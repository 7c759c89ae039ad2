package transport

import (
	"context"
	"sync"
	"time"
)

// workers runs the goroutines that Close waits for, among them all that may call the Handler.
type workers struct {
	ctx    context.Context // ends when the transport starts to close
	cancel context.CancelFunc

	mu      sync.Mutex // held to end ctx and to add to running, so that nothing starts after stop
	running sync.WaitGroup
}

func newWorkers() *workers {
	ctx, cancel := context.WithCancel(context.Background())
	return &workers{ctx: ctx, cancel: cancel}
}

// spawn runs work unless the transport is closing.
func (w *workers) spawn(work func()) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return false
	}
	w.running.Go(work)
	return true
}

// fork runs work even if the transport is closing. Only a worker may call it.
func (w *workers) fork(work func()) { w.running.Go(work) }

func (w *workers) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cancel()
}

func (w *workers) wait() { w.running.Wait() }

// pause waits for d, and returns false if done closes first.
func pause(done <-chan struct{}, d time.Duration) bool {
	select {
	case <-done:
		return false
	case <-time.After(d):
		return true
	}
}
