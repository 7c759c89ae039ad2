// Package floor runs QuON's overlay on plain UDP, with no handshake, encryption or acknowledgements: the least that
// its messages could cost. Nothing is sent twice, so it is only for a network that neither loses nor reorders.
package floor

import (
	"encoding/binary"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/swarm"
	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/scripts/benchmark/stage"
)

// engine knows its nodes by port, which stands in for the identity that a handshake would prove.
type engine struct{ *swarm.Stage[int, *node] }

// New is the floor, as an experiment.NewEngine.
func New(setting experiment.Setting) experiment.Engine {
	return engine{swarm.NewStage[int, *node](setting)}
}

func (engine) Name() string { return "floor" }

// node is an overlay.Driver and an experiment.Node.
type node struct {
	stage.Walker
	engine engine
	socket *stage.Socket
	host   int
	id     wire.ID
	// addr starts with the port, and is as long as QuON's own for IPv4.
	addr [7]byte

	mu      sync.Mutex
	overlay *overlay.Overlay
	steps   *time.Timer
	stopped bool
	seeds   []experiment.Node
	links   map[linkKey]*link
	serial  byte
	packet  []byte
	// dials are answered once the overlay's call has returned.
	dials []func(now time.Duration)
}

func (e engine) Start(given experiment.NodeConfig) (experiment.Node, error) {
	socket, err := stage.Listen(e.Emulator, given.Host)
	if err != nil {
		return nil, err
	}
	n := &node{engine: e, socket: socket, host: given.Host, seeds: given.Seeds, links: map[linkKey]*link{}}
	for i := range n.id {
		n.id[i] = byte(rand.Uint32())
	}
	binary.BigEndian.PutUint16(n.addr[:], uint16(socket.Addr.Port))
	config := e.Overlay
	config.ID, config.Seed, config.Position, config.Joins = n.id, rand.Uint64(), new(given.Player.Motion(e.Now()).Pos), len(n.seeds) > 0
	n.overlay = overlay.New(config, n, e.Now())
	e.Add(socket.Addr.Port, n)
	n.with(func(time.Duration) { n.steps = time.AfterFunc(0, func() { n.with(n.step) }) })
	n.Walk(given.Player, e.Now, func(m geom.Motion) (err error) {
		n.with(func(now time.Duration) { err = n.overlay.Move(now, m) })
		return err
	})
	go n.read()
	return n, nil
}

// with lends the overlay of a running node.
func (n *node) with(use func(now time.Duration)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopped {
		return
	}
	now := n.engine.Now()
	use(now)
	for i := 0; i < len(n.dials); i++ {
		n.dials[i](now)
	}
	n.dials = n.dials[:0]
}

func (n *node) step(now time.Duration) {
	n.steps.Reset(overlay.StepInterval)
	n.overlay.Step(now)
}

func (n *node) Dial(id wire.ID, addr wire.Addr, _ wire.ID) {
	remote, running := n.engine.Find(int(binary.BigEndian.Uint16(addr)))
	n.dials = append(n.dials, func(now time.Duration) {
		if running && remote.id == id {
			n.dial(now, remote)
		} else {
			n.overlay.DialFailed(now, id)
		}
	})
}

func (n *node) DialSeed() {
	seed := n.seeds[rand.IntN(len(n.seeds))].(*node)
	n.dials = append(n.dials, func(now time.Duration) {
		if !n.overlay.Linked(seed.id) {
			n.dial(now, seed)
		}
		n.overlay.SeedReached(now, seed.id)
	})
}

func (n *node) Event(overlay.Event) {}

func (n *node) ID() wire.ID { return n.id }

func (n *node) Ready() (ready bool) {
	n.with(func(time.Duration) { ready = n.overlay.Ready() })
	return ready
}

func (n *node) Look(at time.Duration, view *score.View) {
	n.with(func(time.Duration) {
		view.Pos = n.overlay.Motion(at).Pos
		for p := range n.overlay.Neighbors(at) {
			view.Neighbors = append(view.Neighbors, score.Belief{ID: p.ID, Pos: p.Motion.Pos, Roles: p.Roles})
		}
	})
}

func (n *node) Counters() experiment.Counters {
	n.mu.Lock()
	defer n.mu.Unlock()
	bytes, packets := n.socket.Sent()
	return experiment.NewCounters(bytes, packets, new(n.overlay.Stats()))
}

func (n *node) Stop(gracefully bool) {
	n.Halt()
	n.with(func(now time.Duration) {
		if gracefully {
			n.overlay.Leave(now)
		}
		n.steps.Stop()
		n.stopped = true
	})
	n.engine.Remove(n.socket.Addr.Port)
	_ = n.socket.Close() // the run has no use for a socket's last error
}
