// Package swarm runs many real nodes in one process, on loopback UDP sockets, with a wide-area network
// emulated under QUIC.
package swarm

import (
	"context"
	"sync"
	"time"

	"github.com/quon/quon/internal/experiment"
	"github.com/quon/quon/internal/netem"
	"github.com/quon/quon/node"
)

// Beyond either of these, a second says more about the machine than about the protocol.
const (
	maxMeanPacketLag = 10 * time.Millisecond
	maxTickLag       = 300 * time.Millisecond
)

type engine struct {
	experiment.Setting
	began    time.Time
	emulator *netem.Emulator
	tickLag  time.Duration
	// stopping counts nodes that are on their way out.
	stopping sync.WaitGroup

	mu sync.RWMutex
	// members holds the running nodes.
	members map[node.ID]*member
}

// New is the swarm, as an experiment.NewEngine.
func New(setting experiment.Setting) experiment.Engine {
	return &engine{
		Setting: setting, began: time.Now(), emulator: netem.NewEmulator(setting.Conditions, setting.Seed),
		members: map[node.ID]*member{},
	}
}

func (e *engine) Name() string { return "swarm" }

func (e *engine) RunUntil(ctx context.Context, t time.Duration) time.Duration {
	select {
	case <-time.After(t - time.Since(e.began)):
	case <-ctx.Done():
	}
	now := time.Since(e.began)
	e.tickLag = max(e.tickLag, now-t)
	return now
}

func (e *engine) Overloaded() bool {
	lag, late := e.emulator.TakeLag(), e.tickLag > maxTickLag
	e.tickLag = 0
	return late || lag.Mean > maxMeanPacketLag || lag.Overflowed > 0
}

func (e *engine) Close() {
	e.mu.Lock()
	members := e.members
	e.members = nil
	e.mu.Unlock()
	for _, m := range members {
		m.Stop(false)
	}
	e.stopping.Wait()
	e.emulator.Close()
}

// record takes the true latency, which nodes of one process can see because they share a clock.
func (e *engine) record(to int, hop node.Hop) {
	e.mu.RLock()
	from := e.members[hop.From]
	e.mu.RUnlock()
	if from != nil {
		e.Hops.Record(hop.Apparent, e.Conditions.Latency().OneWay(from.host, to))
	}
}
