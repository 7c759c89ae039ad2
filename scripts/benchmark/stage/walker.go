package stage

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/workload"
)

// Walker moves a player in real time, and is the part of an experiment.Node that concerns the player.
// The benchmark compares movement alone, so it carries no game traffic.
type Walker struct {
	mu     sync.Mutex
	player *workload.Player
	now    func() time.Duration
	// timer is nil unless the player is walking.
	timer *time.Timer
	err   error
}

// Walk calls move six times a second until Halt.
func (w *Walker) Walk(player *workload.Player, now func() time.Duration, move func(geom.Motion) error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.player, w.now = player, now
	w.timer = time.AfterFunc(0, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.timer != nil {
			next, err := player.Advance(now(), mute(move))
			w.timer.Reset(next - now())
			w.err = cmp.Or(w.err, err)
		}
	})
}

// Halt returns once the last move is over.
func (w *Walker) Halt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.timer = nil
}

// Teleport implements experiment.Node.
func (w *Walker) Teleport(to geom.Point) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.player.Teleport(w.now(), to)
}

// TakeTallies implements experiment.Node.
func (w *Walker) TakeTallies() workload.Tallies { return nil }

// TakeJournal implements experiment.Node.
func (w *Walker) TakeJournal() *workload.Journal { return nil }

// Err implements experiment.Node.
func (w *Walker) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// mute is a workload.Avatar that can only move.
type mute func(geom.Motion) error

func (m mute) Move(pos, vel geom.Point) error    { return m(geom.Motion{Pos: pos, Vel: vel}) }
func (mute) Broadcast([]byte, bool) (int, error) { return 0, errors.ErrUnsupported }
func (mute) Send([32]byte, []byte, bool) error   { return errors.ErrUnsupported }
func (mute) SetActivity(string) error            { return errors.ErrUnsupported }
