package node

import (
	"bytes"
	"context"
	"errors"
	"net"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/quon/quon/node/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func patience(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

// start returns a ready node near all the others of a test.
func start(t testing.TB, config Config, seeds ...*Node) *Node {
	t.Helper()
	n := launch(t, config, seeds...)
	if err := n.WaitReady(patience(t)); err != nil {
		t.Fatal(err)
	}
	return n
}

func launch(t testing.TB, config Config, seeds ...*Node) *Node {
	t.Helper()
	if config.Listen == "" {
		config.Listen = "127.0.0.1:0"
	}
	config.Position = &Point{X: 10, Y: 10}
	for _, seed := range seeds {
		config.Join = append(config.Join, seed.Addr())
	}
	n, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.Kill)
	return n
}

func await(t testing.TB, s *Subscription, kind EventKind, peer *Node) Event {
	t.Helper()
	for ctx := patience(t); ; {
		e, err := s.Next(ctx)
		if err != nil {
			t.Fatalf("waiting for %v: %v", kind, err)
		}
		if e.Kind == kind && e.Peer == peer.ID() {
			return e
		}
	}
}

func say(t testing.TB, from, to *Node, data []byte, delivery Delivery) {
	t.Helper()
	if err := from.Send(to.ID(), data, delivery); err != nil {
		t.Fatal(err)
	}
}

func TestMessagesArriveWholeOrAreRefusedWithTheLimit(t *testing.T) {
	a := start(t, Config{})
	events := a.Events()
	b := start(t, Config{}, a)
	for delivery, limit := range map[Delivery]int{Reliable: MaxReliable, Unreliable: MaxUnreliable} {
		data := bytes.Repeat([]byte{7}, limit+1)
		say(t, b, a, data[:limit], delivery)
		if e := await(t, events, Message, b); !bytes.Equal(e.Data, data[:limit]) || e.Delivery != delivery {
			t.Errorf("%d of %d bytes arrived, by delivery %d", len(e.Data), limit, e.Delivery)
		}
		if _, err := b.Broadcast(data, delivery); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "limit") {
			t.Errorf("one byte more: %v", err)
		}
	}
	if err := b.Send(ID{1}, nil, Reliable); !errors.Is(err, ErrNotNeighbor) {
		t.Errorf("to a stranger: %v", err)
	}
	if _, err := b.Broadcast(nil, 7); err == nil || b.Send(a.ID(), nil, 7) == nil {
		t.Error("an unknown delivery was taken")
	}
}

func TestMetadataMovesAndAGracefulLeaveReachNeighbours(t *testing.T) {
	a := start(t, Config{})
	events := a.Events()
	b := start(t, Config{}, a)
	if err := b.SetMeta(map[string]string{"name": "b"}); err != nil {
		t.Fatal(err)
	}
	if e := await(t, events, Move, b); e.Meta["name"] != "b" {
		t.Errorf("got %+v", e)
	}
	if err := b.Move(Point{X: 12, Y: 10}, Point{}); err != nil {
		t.Fatal(err)
	}
	if e := await(t, events, Move, b); e.Position.X != 12 {
		t.Errorf("got %+v", e)
	}
	if err := b.Close(); err != nil {
		t.Fatal(err)
	}
	await(t, events, Leave, b)
	if failures := a.Stats().Overlay.Failures; failures > 0 || !errors.Is(b.Move(Point{}, Point{}), ErrClosed) {
		t.Errorf("%d failures, or the closed node still moves", failures)
	}
}

func TestARefusedJoinerIsToldWhy(t *testing.T) {
	seed := start(t, Config{Mesh: "arena", MeshKey: "secret"})
	for want, config := range map[string]Config{
		"mesh name": {Mesh: "other", MeshKey: "secret"},
		"key":       {Mesh: "arena", MeshKey: "guess"},
		"world":     {Mesh: "arena", MeshKey: "secret", World: 500},
	} {
		if err := launch(t, config, seed).WaitReady(patience(t)); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want a word of the %s", err, want)
		}
	}
}

func TestAKilledNodeRestartsWithItsKeyOnTheSamePortOrAnother(t *testing.T) {
	a := start(t, Config{})
	events := a.Events()
	config := Config{IdentityFile: filepath.Join(t.TempDir(), "key")}
	b := start(t, config, a)
	for _, config.Listen = range []string{b.Addr(), "127.0.0.1:0"} {
		b.Kill()
		b = start(t, config, a)
		await(t, events, Leave, b)
		await(t, events, Enter, b)
		back := b.Events()
		say(t, a, b, nil, Reliable)
		say(t, b, a, nil, Reliable)
		await(t, back, Message, a)
		await(t, events, Message, b)
		if n := len(a.Neighbors()); n != 1 {
			t.Errorf("%d entries", n)
		}
	}
}

func TestSavedContactsLeadBackWhenTheSeedIsGone(t *testing.T) {
	seed := start(t, Config{})
	other := start(t, Config{}, seed)
	config := Config{IdentityFile: filepath.Join(t.TempDir(), "key")}
	first := start(t, config, seed)
	await(t, first.Events(), Enter, other)
	if err := errors.Join(first.Close(), seed.Close()); err != nil {
		t.Fatal(err)
	}
	await(t, start(t, config, seed).Events(), Enter, other)
}

// mute stops what a node sends, acknowledgements included.
type mute struct {
	net.PacketConn
	on *atomic.Bool
}

func (m mute) WriteTo(p []byte, to net.Addr) (int, error) {
	if m.on.Load() {
		return len(p), nil
	}
	return m.PacketConn.WriteTo(p, to)
}

func TestASilentNeighbourHoldsUpNobodyElse(t *testing.T) {
	var muted atomic.Bool
	a := start(t, Config{})
	healthy := start(t, Config{}, a)
	silent := start(t, Config{WrapConn: func(c net.PacketConn) net.PacketConn { return mute{c, &muted} }}, a)
	events := healthy.Events()
	muted.Store(true)
	for range 2000 {
		say(t, a, silent, make([]byte, MaxUnreliable), Unreliable)
	}
	say(t, a, healthy, nil, Reliable)
	await(t, events, Message, a)
	if a.Stats().Transport.Drops[transport.DropSendQueue] == 0 {
		t.Error("no drop was counted")
	}
}

func TestAReaderThatStopsIsToldWhatItMissed(t *testing.T) {
	a := start(t, Config{})
	events, watcher := a.Events(), a.Events()
	leaver := start(t, Config{}, a)
	await(t, watcher, Enter, leaver)
	a.mu.Lock()
	for range 3 * maxQueuedEvents {
		events.offer(Event{Kind: Message, Peer: leaver.ID()})
	}
	held := len(events.queue)
	a.mu.Unlock()
	if err := leaver.Close(); err != nil {
		t.Fatal(err)
	}
	await(t, watcher, Leave, leaver)
	newcomer := start(t, Config{}, a)
	await(t, watcher, Enter, newcomer)

	inView, missed := map[ID]int{}, 0
	for e, ok := events.Poll(); ok; e, ok = events.Poll() {
		inView[e.Peer] += map[EventKind]int{Enter: 1, Leave: -1}[e.Kind]
		missed += e.Missed
	}
	if held > maxQueuedEvents || missed <= 2*maxQueuedEvents || inView[leaver.ID()] != 0 || inView[newcomer.ID()] != 1 {
		t.Errorf("held %d events, reported %d missed, and ended with the view %v", held, missed, inView)
	}
}

func TestAThousandVisitorsLeaveNothingBehind(t *testing.T) {
	a := start(t, Config{})
	events := a.Events()
	visit := func(visitors int) (heap uint64, goroutines int) {
		var leaving sync.WaitGroup
		for range visitors {
			v, err := Start(Config{Listen: "127.0.0.1:0", Join: []string{a.Addr()}, Position: &Point{X: 10, Y: 10}})
			if err != nil {
				t.Fatal(err)
			}
			await(t, events, Enter, v)
			leaving.Go(func() { _ = v.Close() })
			await(t, events, Leave, v)
		}
		leaving.Wait()
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return memory.HeapAlloc, runtime.NumGoroutine()
	}
	const visitors = 1000
	heap, goroutines := visit(50)
	heapAfter, goroutinesAfter := visit(visitors)
	// Each is remembered as departed for some seconds, in under 2 kB; one open link takes 45 kB.
	if heapAfter > heap+visitors*4000 || goroutinesAfter > goroutines+40 {
		t.Errorf("the heap went from %d to %d bytes, and goroutines from %d to %d", heap, heapAfter, goroutines, goroutinesAfter)
	}
}

func TestBadConfigNamesEveryCause(t *testing.T) {
	_, err := Start(Config{Protocol: "fast", AoI: -1, Position: &Point{X: 2000}, Join: []string{"no port"}, UploadBudget: 1})
	for _, want := range []string{"fast", "AoI", "no port", "budget"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not name %q", err, want)
		}
	}
}

// BenchmarkBroadcast times the call that a game loop makes, and then waits for one neighbour to have it.
func BenchmarkBroadcast(b *testing.B) {
	for name, neighbors := range map[string]int{"5 neighbours": 5, "50 neighbours": 50} {
		b.Run(name, func(b *testing.B) {
			sender := start(b, Config{})
			var events *Subscription
			for range neighbors {
				events = start(b, Config{}, sender).Events()
			}
			var inCall time.Duration
			for b.Loop() {
				began := time.Now()
				if _, err := sender.Broadcast(make([]byte, 40), Reliable); err != nil {
					b.Fatal(err)
				}
				inCall += time.Since(began)
				await(b, events, Message, sender)
			}
			b.ReportMetric(float64(inCall)/float64(b.N), "ns/call")
		})
	}
}
