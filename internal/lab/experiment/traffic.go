package experiment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/workload"
)

// readPlayers settles what the players did since the last call, or says which of them its node would not obey.
func (r *run) readPlayers() error {
	ledger := &r.measure.ledger
	for _, m := range slices.Concat(r.nodes, r.stopped) {
		if err := m.Err(); err != nil {
			return fmt.Errorf("player %d, within %v of the start: %w", m.slot, r.planned, err)
		}
		counted := m.leaves >= 0 && score.Counts(m.isReady(), r.now-m.started)
		journal := m.TakeJournal()
		// Of the warmup, the ledger needs only where it left the players.
		if journal != nil && r.planned <= r.warmup {
			journal = &workload.Journal{From: journal.From, To: journal.To, Moves: journal.Moves}
		}
		ledger.Add(m.ID(), journal, 0, counted)
	}
	ledger.Settle(r.now, r.scenario.World.AoI)
	return nil
}

// awaitCopies lets the mesh run on, unmeasured, so that the copies under way at the end can arrive.
func (r *run) awaitCopies(ctx context.Context) (err error) {
	if len(r.measure.traffic) == 0 {
		return nil
	}
	for round := 0; round < score.OpenRounds && err == nil && ctx.Err() == nil; round++ {
		r.planned += time.Second
		r.now = r.engine.RunUntil(ctx, r.planned)
		if ctx.Err() == nil {
			err = r.readPlayers()
		}
	}
	return err
}

func (m *measure) summarizeTraffic() map[string]score.Traffic {
	traffic := map[string]score.Traffic{}
	deliveries := m.ledger.Totals()
	for name, c := range m.traffic {
		delivery, ok := deliveries[name]
		if !ok {
			delivery = score.NoDelivery()
		}
		traffic[name] = score.Traffic{
			Actions: c.Actions, Messages: c.Messages, Bytes: c.Bytes, Refused: c.Refused,
			Duplicates: c.Duplicates, OutOfOrder: c.OutOfOrder, Skipped: c.Skipped, Delivery: delivery,
		}
	}
	return traffic
}
