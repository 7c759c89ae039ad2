package fidelity

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/workload"
	"github.com/quon/quon/workload/traffic"
)

// This test leaves timing alone, so it holds on a busy machine.
func TestListenerGetsExactlyWhatEveryProfileDrew(t *testing.T) {
	// With this seed no profile starts with one of its long silences, which would only slow the test.
	const enough, seed = 5, 3
	profiles := traffic.Builtins()
	var duels []*duel
	for _, profile := range profiles {
		duels = append(duels, newDuel(t, newFactory(t, profile), seed))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var playing sync.WaitGroup
	for _, d := range duels {
		playing.Go(func() { d.play(ctx, enough) })
	}
	playing.Wait()

	for i, d := range duels {
		drawn := d.replay(t)
		for _, side := range directions {
			if heard := d.heard[side]; len(heard) < enough {
				t.Errorf("%s %s: only %d messages came", profiles[i], side, len(heard))
			} else if at := firstDifference(heard, drawn[side]); at >= 0 {
				t.Errorf("%s %s: message %d, of %d B, is not the one that was drawn", profiles[i], side, at, len(heard[at].Data))
			}
		}
	}
}

// firstDifference returns -1 if heard is the start of drawn, less any unreliable messages.
func firstDifference(heard []message, drawn []workload.Message) int {
	for i, h := range heard {
		at := slices.IndexFunc(drawn, func(m workload.Message) bool { return bytes.Equal(m.Data, h.Data) })
		if at < 0 || drawn[at].Reliable != h.Reliable || h.Reliable && at > 0 {
			return i
		}
		drawn = drawn[at+1:]
	}
	return -1
}

// replay plays the same player again with no network, for as long as the bot can have played.
func (d *duel) replay(t *testing.T) transcript {
	drawn, player := transcript{}, d.factory.Player(0, d.seed, 0)
	player.Enter(d.listener.ID())
	for now, end := time.Duration(0), d.clock(); now < end; {
		var err error
		now, err = player.Advance(now, drawn)
		check(t, err)
	}
	return drawn
}

// transcript is an avatar that keeps what it is given to send.
type transcript map[traffic.Direction][]workload.Message

func (transcript) Move(_, _ geom.Point) error { return nil }
func (transcript) SetActivity(string) error   { return nil }

func (tr transcript) Broadcast(data []byte, reliable bool) (int, error) {
	return 1, tr.Send([32]byte{}, data, reliable)
}

func (tr transcript) Send(_ [32]byte, data []byte, reliable bool) error {
	part, _ := workload.ParsePart(data)
	side := directionOf(part)
	tr[side] = append(tr[side], workload.Message{Data: slices.Clone(data), Reliable: reliable})
	return nil
}
