package bot

import (
	"testing"
	"time"

	"github.com/quon/quon/workload"
)

func TestJournalsServeEachReaderAndEndWhenNobodyReads(t *testing.T) {
	factory, err := workload.NewFactory(workload.Spec{Traffic: "quake3", World: 1000})
	if err != nil {
		t.Fatal(err)
	}
	p := factory.Player(0, 1, 0)
	var js journals
	const end = 20 * time.Second
	for now := time.Duration(0); now <= end; now += time.Second {
		js.dropIfUnread(p, now)
		js.take(p, now)
	}
	for _, read := range []time.Duration{end - time.Second, end - journalLife} {
		if j := js.since(read); j.From != read || j.To != end {
			t.Errorf("since %v: %+v", read, j)
		}
	}
	if j := js.since(0); j.From < end-journalLife-time.Second || js.since(end) != nil {
		t.Errorf("journals are kept from %v", j.From)
	}
	js.dropIfUnread(p, 2*end)
	if js.since(0) != nil || p.TakeJournal(2*end) != nil {
		t.Error("a journal that nobody reads is still kept")
	}
}
