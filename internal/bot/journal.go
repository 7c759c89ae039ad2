package bot

import (
	"math"
	"slices"
	"time"

	"github.com/quon/quon/node"
	"github.com/quon/quon/workload"
)

// journalLife is how long a bot keeps its journal for a reader, and how long it writes one that nobody reads.
const journalLife = 5 * time.Second

// journals holds a player's last journals, so that each of several readers gets them all.
type journals struct {
	kept []*workload.Journal
	// taken is when the player's was last taken.
	taken time.Duration
}

func (js *journals) take(p *workload.Player, now time.Duration) {
	js.taken = now
	js.kept = slices.DeleteFunc(js.kept, func(j *workload.Journal) bool { return now-j.To > journalLife })
	if j := p.TakeJournal(now); j != nil {
		js.kept = append(js.kept, j)
	}
}

func (js *journals) dropIfUnread(p *workload.Player, now time.Duration) {
	if now-js.taken > journalLife {
		js.kept = nil
		p.DropJournal()
	}
}

// since returns those that end after a time as one, or nil.
func (js *journals) since(at time.Duration) (joined *workload.Journal) {
	for _, j := range js.kept {
		if j.To <= at {
			continue
		}
		if joined == nil {
			joined = &workload.Journal{From: j.From}
		}
		joined.To = j.To
		joined.Moves = append(joined.Moves, j.Moves...)
		joined.Sends = append(joined.Sends, j.Sends...)
		joined.Copies = append(joined.Copies, j.Copies...)
	}
	return joined
}

// Follow returns a function that gives the player's journal since it was last called, up to now or to Stop.
// Its first call gives nil, and one that comes over 5 s after the last may leave a gap.
func (b *Bot) Follow() (next func() *workload.Journal) {
	read := time.Duration(math.MaxInt64)
	return func() *workload.Journal {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !b.stopped {
			b.takeJournal()
		}
		j := b.journals.since(read)
		read = b.journals.taken
		return j
	}
}

func (b *Bot) takeJournal() {
	now := b.clock()
	b.listen(now)
	b.journals.take(b.player, now)
}

// newReport gives one observer the journal.
func (b *Bot) newReport() node.Report {
	next := b.Follow()
	return func() []byte {
		if j := next(); j != nil {
			return j.Encode()
		}
		return nil
	}
}
