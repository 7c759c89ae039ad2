package sim

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload"
)

// addrSize is that of a plain IPv4 address on the wire.
const addrSize = 7

// node is what a daemon is to the overlay and to its player.
type node struct {
	engine *engine
	// player is nil once the node has stopped, and overlay once it has also delivered what it could.
	overlay *overlay.Overlay
	player  *workload.Player
	// skew sets each node's clock apart from the others.
	skew     time.Duration
	nextStep time.Duration
	host     int

	sentBytes, sentPackets uint64
	// last holds the overlay's counters once it is gone.
	last overlay.Stats
	// lastJournal holds the player's once that is gone, and err the first error that it met.
	lastJournal *workload.Journal
	err         error

	id       wire.ID
	addr     [addrSize]byte
	seeds    []*node
	seedTurn int
}

func (e *engine) Start(given experiment.NodeConfig) (experiment.Node, error) {
	n := &node{engine: e, player: given.Player, host: given.Host, skew: time.Duration(e.rng.Int64N(int64(time.Hour)))}
	for i := 0; i < len(n.id); i += 8 {
		binary.LittleEndian.PutUint64(n.id[i:], e.rng.Uint64())
	}
	binary.BigEndian.PutUint32(n.addr[:], uint32(len(e.nodes)))
	e.nodes = append(e.nodes, n)
	for _, seed := range given.Seeds {
		n.seeds = append(n.seeds, seed.(*node))
	}
	config := e.Overlay
	start := n.player.Motion(e.now())
	config.ID, config.Seed, config.Position, config.Joins = n.id, e.rng.Uint64(), &start.Pos, len(n.seeds) > 0
	if err := config.Validate(); err != nil {
		return nil, err
	}
	n.overlay = overlay.New(config, n, n.now())
	n.player.TakeJournal(e.now())
	n.advancePlayer()
	// Nodes start in batches, and must not step in unison ever after.
	n.nextStep = e.now() - time.Duration(e.rng.Int64N(int64(overlay.StepInterval)))
	n.step()
	return n, nil
}

func (n *node) now() time.Duration { return n.engine.now() + n.skew }

func (n *node) step() {
	n.overlay.Step(n.now())
	if n.overlay.Gone() {
		n.overlay = nil
		return
	}
	n.nextStep += overlay.StepInterval
	n.engine.after(n.nextStep-n.engine.now(), event{kind: stepOverlay, node: n}, nil)
}

func (n *node) advancePlayer() {
	if n.player == nil {
		return
	}
	now := n.engine.now()
	next, err := n.player.Advance(now, (*avatar)(n))
	n.err = cmp.Or(n.err, err)
	n.engine.after(next-now+resolution/2, event{kind: advancePlayer, node: n}, nil)
}

func (n *node) Dial(_ wire.ID, addr wire.Addr, _ wire.ID) {
	n.dial(n.engine.nodes[binary.BigEndian.Uint32(addr)], false)
}

func (n *node) DialSeed() {
	seed := n.seeds[n.seedTurn%len(n.seeds)]
	n.seedTurn++
	if n.overlay.Linked(seed.id) {
		n.engine.after(0, event{kind: seedIsLinked, node: n, end: &end{remote: seed}}, nil)
	} else {
		n.dial(seed, true)
	}
}

func (n *node) Event(e overlay.Event) {
	if n.player != nil {
		n.player.Hear(n.engine.now(), e)
	}
}

func (n *node) ID() wire.ID { return n.id }

func (n *node) Ready() bool { return n.overlay.Ready() }

func (n *node) Look(at time.Duration, view *score.View) {
	view.Pos, view.Activity = n.overlay.Motion(at+n.skew).Pos, n.player.Activity()
	for p := range n.overlay.Neighbors(at + n.skew) {
		view.Neighbors = append(view.Neighbors, score.Belief{ID: p.ID, Pos: p.Motion.Pos, Roles: p.Roles})
	}
}

func (n *node) Counters() experiment.Counters {
	if n.overlay != nil {
		n.last = n.overlay.Stats()
	}
	return experiment.NewCounters(n.sentBytes, n.sentPackets, &n.last)
}

func (n *node) TakeTallies() workload.Tallies { return n.player.TakeTallies() }

func (n *node) TakeJournal() *workload.Journal {
	if n.player != nil {
		return n.player.TakeJournal(n.engine.now())
	}
	last := n.lastJournal
	n.lastJournal = nil
	return last
}

func (n *node) Err() error { return n.err }

func (n *node) Teleport(to geom.Point) { n.player.Teleport(n.engine.now(), to) }

func (n *node) Stop(gracefully bool) {
	if gracefully {
		n.overlay.Leave(n.now())
	}
	n.last = n.overlay.Stats()
	n.lastJournal = n.TakeJournal()
	n.player = nil
	n.seeds = nil
	if !gracefully || n.overlay.Gone() {
		n.overlay = nil
	}
}
