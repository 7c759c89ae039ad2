package observer

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node"
	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

// These tests spend their time waiting for real timeouts, so they all run at once, whatever -parallel says.
func TestOnRealNodes(t *testing.T) {
	var tests sync.WaitGroup
	defer tests.Wait()
	for name, test := range map[string]func(*testing.T){
		"one address finds every node, and a goodbye is no failure": testCrawlAndGoodbye,
		"a crash that takes the seed dips and then heals":           testCrash,
		"a partition in plain view shows as two components":         testPartitionInView,
		"a partition that hides one side stays visible":             testPartitionOutOfView,
		"a node that only the observer cannot hear":                 testHiddenNode,
		"the seed starts last, then comes back with a new key":      testLateSeed,
		"a partition loses the messages that should cross it":       testDeliveryThroughAPartition,
		"a far node is asked earlier":                               testFarNode,
		"a refusal says which setting is wrong":                     testRefusals,
	} {
		tests.Go(func() { t.Run(name, test) })
	}
}

func testCrawlAndGoodbye(t *testing.T) {
	m := startMesh(t, 12)
	w := m.watch(t, 11)
	// Each has two nodes either side within 50 m, but for those near the ends.
	if s := w.untilWhole(12, 0); s.AoINeighbors != 3.5 || s.Drift > 0.1 {
		t.Errorf("%v AoI neighbours, drift %v m", s.AoINeighbors, s.Drift)
	}
	if err := m.nodes[5].Close(); err != nil {
		t.Fatal(err)
	}
	w.untilWhole(11, 0)
	w.until("traffic", func(s seen) bool { return s.SentBytes.Mean > 0 })
	if summary, err := w.stop(); err != nil || summary.Nodes != 11 || summary.Partial || summary.SentBytes.Mean == 0 {
		t.Errorf("summary %+v, error %v", summary, err)
	}
}

func testCrash(t *testing.T) {
	m := startMesh(t, 10)
	w := m.watch(t, 0)
	w.untilWhole(10, 0)
	for _, i := range []int{0, 4, 7} {
		m.nodes[i].Kill()
	}
	w.until("the dip", func(s seen) bool { return s.unreachable == 3 && s.Awareness <= 0.7 })
	w.untilWhole(7, 3)
}

func testPartitionInView(t *testing.T) {
	m := startMesh(t, 8)
	w := m.watch(t, 0)
	w.untilWhole(8, 0)
	m.network.Partition([]int{4, 5, 6, 7})
	w.until("two parts", func(s seen) bool { return s.Components == 2 && s.LargestComponent == 0.5 && s.unreachable == 0 })
	m.network.Heal()
	w.untilWhole(8, 0)
}

func testPartitionOutOfView(t *testing.T) {
	m := startMesh(t, 8)
	w := m.watch(t, 0, 7)
	w.untilWhole(8, 0)
	m.network.Partition([]int{4, 5, 6, 7})
	m.hiddenFrom.Store(4)
	w.untilWhole(4, 4)
	// The near side may have given up its neighbours a moment before the address counts as silent.
	w.until("the silent join address", func(s seen) bool { return s.Nodes == 4 && s.silentAddresses == 1 })
	// No node on the near side lists the far one, so only the observer's own memory can find it.
	m.hiddenFrom.Store(8)
	w.until("both parts", func(s seen) bool { return s.Components == 2 && s.unreachable == 0 && s.silentAddresses == 0 })
}

func testHiddenNode(t *testing.T) {
	m := startMesh(t, 5)
	m.hiddenFrom.Store(4)
	w := m.watch(t, 0)
	w.until("the node past its grace", func(s seen) bool { return s.Time > 8 && s.Nodes == 5 && s.unreachable == 1 && s.Awareness == 0.8 })
	m.hiddenFrom.Store(5)
	w.untilWhole(5, 0)
}

func testLateSeed(t *testing.T) {
	address := freeAddress(t)
	w := watch(t, Config{Listen: anyLoopbackPort, Join: []string{address}})
	w.until("nothing", func(s seen) bool { return s.Nodes == 0 && s.Awareness == 0 })
	first := startNode(t, node.Config{Listen: address})
	w.untilWhole(1, 0)
	first.Kill()
	w.until("the crash", func(s seen) bool { return s.unreachable == 1 })
	startNode(t, node.Config{Listen: address})
	w.untilWhole(1, 0)
}

// delayRecorder is a node that only notes how long it is asked to wait.
type delayRecorder chan time.Duration

func (delayRecorder) Admit() bool                     { return true }
func (delayRecorder) LinkUp(*transport.Link)          {}
func (delayRecorder) LinkDown(*transport.Link, error) {}

func (d delayRecorder) Message(_ *transport.Link, msg []byte, _ bool) {
	if request, err := wire.ParseInspect(msg); err == nil {
		d <- request.After
	}
}

func testFarNode(t *testing.T) {
	_, emulator := emulate(t, "300ms")
	asked := make(delayRecorder, 100)
	far, err := transport.Listen(transport.Config{Listen: anyLoopbackPort, WrapConn: emulator.WrapRemote}, asked)
	if err != nil {
		t.Fatal(err)
	}
	defer far.Kill()
	// Only what it sends is delayed, so the round trip is 300 ms. The first request may come before that is measured.
	watch(t, Config{Listen: anyLoopbackPort, Join: []string{far.JoinLine()}}).until("a request 150 ms early", func(seen) bool {
		return len(asked) > 0 && (lead-150*time.Millisecond-<-asked).Abs() < 25*time.Millisecond
	})
}

func testRefusals(t *testing.T) {
	open := startNode(t, node.Config{Listen: anyLoopbackPort, Mesh: "arena"})
	keyed := startNode(t, node.Config{Listen: anyLoopbackPort, MeshKey: "the right key"})
	pinned := "/ip4/" + strings.Replace(open.JoinLine(), ":", "/udp/", 1) + "/quic-v1/p2p/" + keyed.ID().String()
	for want, config := range map[string]Config{
		"wrong mesh name":  {Join: []string{open.JoinLine()}, Mesh: "other"},
		"wrong mesh key":   {Join: []string{keyed.JoinLine()}, MeshKey: "a wrong key"},
		"missing mesh key": {Join: []string{keyed.JoinLine()}},
		"has peer ID":      {Join: []string{pinned}, Mesh: "arena"},
	} {
		config.Listen = anyLoopbackPort
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		_, err := Watch(ctx, config, func(f score.Frame) {
			if len(f.Views) > 0 {
				t.Errorf("%s: the observer learnt a position", want)
			}
		})
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), want) || ctx.Err() != nil {
			t.Errorf("got %v, want %q at once", err, want)
		}
		cancel()
	}
}
