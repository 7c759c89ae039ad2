package observer

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/quon/quon/internal/lab/netem"
	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node"
)

const anyLoopbackPort = "127.0.0.1:0"

// testMesh is real nodes on loopback, in a row 20 m apart.
type testMesh struct {
	nodes   []*node.Node
	network *netem.Conditions
	// hiddenFrom is the number of the first node whose packets do not reach the observer.
	hiddenFrom atomic.Int64
	observer   string
}

func freeAddress(t *testing.T) string {
	socket, err := net.ListenPacket("udp", anyLoopbackPort)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	return socket.LocalAddr().String()
}

func emulate(t *testing.T, oneWay string) (*netem.Conditions, *netem.Emulator) {
	latency, err := netem.ParseLatency(oneWay, 1)
	if err != nil {
		t.Fatal(err)
	}
	conditions := netem.NewConditions(latency, 0, 0)
	emulator := netem.NewEmulator(conditions, 1)
	t.Cleanup(emulator.Close)
	return conditions, emulator
}

func startNode(t *testing.T, config node.Config) *node.Node {
	n, err := node.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.Kill)
	return n
}

func startMesh(t *testing.T, count int) *testMesh {
	network, emulator := emulate(t, "none")
	m := &testMesh{network: network, observer: freeAddress(t)}
	m.hiddenFrom.Store(int64(count))
	for i := range count {
		config := node.Config{Listen: anyLoopbackPort, Position: &node.Point{X: 100 + 20*float64(i), Y: 500}}
		config.WrapConn = func(c net.PacketConn) net.PacketConn { return hidingConn{emulator.Wrap(i)(c), m, int64(i)} }
		if i > 0 {
			config.Join = []string{m.nodes[i/2].JoinLine()}
		}
		m.nodes = append(m.nodes, startNode(t, config))
	}
	return m
}

type hidingConn struct {
	net.PacketConn
	mesh *testMesh
	node int64
}

func (c hidingConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	if c.node >= c.mesh.hiddenFrom.Load() && to.String() == c.mesh.observer {
		return len(packet), nil
	}
	return c.PacketConn.WriteTo(packet, to)
}

// watch observes the mesh through the given nodes.
func (m *testMesh) watch(t *testing.T, through ...int) *watcher {
	config := Config{Listen: m.observer}
	for _, i := range through {
		config.Join = append(config.Join, m.nodes[i].JoinLine())
	}
	return watch(t, config)
}

// seen is what outlives a frame.
type seen struct {
	score.Second
	unreachable, silentAddresses int
	traffic                      map[string]score.Delivery
}

type watcher struct {
	t      *testing.T
	rounds chan seen
	stop   func() (Summary, error)
}

func watch(t *testing.T, config Config) *watcher {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	w := &watcher{t: t, rounds: make(chan seen, 100)}
	var (
		summary Summary
		err     error
	)
	go func() {
		defer close(w.rounds)
		summary, err = Watch(ctx, config, func(f score.Frame) {
			w.rounds <- seen{f.Second, len(f.Unreachable), f.SilentAddresses, f.Ledger.Recent()}
		})
	}()
	w.stop = func() (Summary, error) {
		cancel()
		for range w.rounds {
			continue
		}
		return summary, err
	}
	t.Cleanup(func() { _, _ = w.stop() })
	return w
}

func (w *watcher) until(what string, holds func(seen) bool) seen {
	w.t.Helper()
	var last seen
	for last = range w.rounds {
		if holds(last) {
			return last
		}
	}
	_, err := w.stop()
	w.t.Fatalf("never saw %s; the last round was %+v; the observer ended with %v", what, last, err)
	return last
}

func (w *watcher) untilWhole(nodes, unreachable int) seen {
	w.t.Helper()
	return w.until("a whole mesh", func(s seen) bool {
		return s.Nodes == nodes && s.unreachable == unreachable && s.Awareness == 1 && s.LargestComponent == 1 && s.GhostsPerNode == 0
	})
}
