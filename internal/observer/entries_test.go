package observer

import (
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

func TestPartitionStaysVisibleWhileDNSListsTheFarSideButAKillDoesNot(t *testing.T) {
	s, name := newScript(), &joinName{}
	targets := []transport.Target{{Addr: wire.Addr{0}}, {Addr: wire.Addr{1}}, {Addr: wire.Addr{2}}, {Addr: wire.Addr("IPv6, where nobody listens")}}
	wantSilent := func(d time.Duration, answering, want int) {
		t.Helper()
		for range d / time.Second {
			s.play(time.Second, nodes(answering), nodes(answering))
			name.resolved(targets, s.now)
			name.noteAnswers(s.roster)
		}
		if got := name.silent(s.now); got != want {
			t.Errorf("%d silent addresses, want %d", got, want)
		}
	}
	wantSilent(time.Second, 0, 0)
	wantSilent(silentAfter, 0, 4)
	for i := range 3 {
		name.entries[string(targets[i].Addr)].peer = testID(i)
	}
	wantSilent(time.Second, 3, 0)
	wantSilent(2*retriedFor, 1, 2)
	targets = targets[:2]
	wantSilent(time.Second, 1, 1)
	wantSilent(time.Second, 2, 0)
}

func TestRetriesDoubleUpToTheLongestWait(t *testing.T) {
	var r retry
	var dialled []int64
	for second := range int64(100) {
		if now := time.Unix(second, 0); r.due(now, patientRetry) {
			if r.begin(); r.due(now.Add(time.Hour), patientRetry) {
				t.Fatal("a second dial is due while the first is under way")
			}
			r.end(now)
			dialled = append(dialled, second)
		}
	}
	if want := []int64{0, 1, 3, 7, 15, 31, 61, 91}; !slices.Equal(dialled, want) {
		t.Errorf("dialled at %v, want %v", dialled, want)
	}
	if !r.due(time.Unix(93, 0), eagerRetry) {
		t.Error("a node that is heard again must not wait out the long backoff")
	}
}
