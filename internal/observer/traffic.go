package observer

import (
	"time"

	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload"
)

// traffic keeps the ledger of a live mesh, from the journals that its bots add to their snapshots.
type traffic struct {
	// Only the rounds' goroutine uses the ledger, so a frame's may be read with no lock.
	ledger score.Ledger
	// began is the ledger's time 0. It is zero until the first round is settled.
	began time.Time
	taken []journal
}

type journal struct {
	*workload.Journal
	author  wire.ID
	end     time.Time
	counted bool
}

// take reads the journal of a snapshot. That of a late one counts too, or its copies would pass for lost.
// A report that is no journal is another application's.
func (t *traffic) take(m *knownNode, s *wire.Snapshot) {
	j, err := workload.ParseJournal(s.Report)
	end := m.clock.at(s.Age)
	// By claiming a wild age, a node could have the ledger hold its journals for ever.
	if err != nil || end.Sub(m.answered).Abs() > maxUnanswered*patience {
		return
	}
	// A bot that a game steers makes no moves of its own.
	j.Moves = append(j.Moves, workload.Move{At: j.To, Motion: s.Motion})
	t.taken = append(t.taken, journal{j, m.target.ID, end, score.Counts(s.Ready, s.Age)})
}

// settle stops short of a round's instant, because snapshots are taken a little either side of that.
func (t *traffic) settle(instant time.Time, aoi float64) {
	if t.began.IsZero() {
		t.began = instant
	}
	for _, j := range t.taken {
		t.ledger.Add(j.author, j.Journal, j.end.Sub(t.began)-j.To, j.counted)
	}
	t.taken = nil
	t.ledger.Settle(instant.Sub(t.began)-lead, aoi)
}
