// Package node puts a player into a shared world that has no server.
//
// Start a Node, Move it as the player moves, and read Neighbors or Events to see who is near. Broadcast
// and Send carry the game's own messages. All methods are safe for concurrent use, and only WaitReady,
// Subscription.Next and Close ever wait, so the rest can be called from a game loop.
package node

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

// stepsPerWait is how often a node measures the wait for its processor.
const stepsPerWait = 3

// ErrClosed is the error of a Node or a Subscription that has been closed.
var ErrClosed = errors.New("the node is closed")

// Node is one player in a mesh.
type Node struct {
	config    Config
	log       *zap.Logger
	clock     clock
	transport *transport.Transport
	// ctx ends when the node does; tasks counts the goroutines that Close waits for.
	ctx   context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup
	// freed is for whichever of Close and Kill gets to free the socket and the identity file.
	freed      sync.Once
	releaseKey func() error

	// mu guards all below, and every Subscription. It is never held while waiting.
	mu sync.Mutex
	// closed bars the application, and stopped the overlay too. Between the two, the node is leaving.
	closed, stopped bool
	overlay         *overlay.Overlay
	conns           map[*transport.Link]*overlay.Conn
	observers       map[*transport.Link]*observer
	subscriptions   []*Subscription
	joining         joining
	meta            map[string]string
	recentLatency   time.Duration
	newReport       func() Report
}

// Start listens and returns at once. The node joins in the background; WaitReady says when it has.
func Start(config Config) (*Node, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	link := transport.Config{
		Listen: config.Listen, Announce: config.Announce, Mesh: config.Mesh, MeshKey: config.MeshKey,
		Relay: config.Relay, WrapConn: config.WrapConn, Log: cmp.Or(config.Logger, zap.NewNop()),
	}
	var err error
	releaseKey := func() error { return nil }
	if config.IdentityFile != "" {
		if link.Key, releaseKey, err = transport.ClaimKey(config.IdentityFile); err != nil {
			return nil, err
		}
	}
	n := &Node{
		config: config, log: link.Log, clock: newClock(), joining: newJoining(), releaseKey: releaseKey,
		conns: map[*transport.Link]*overlay.Conn{}, observers: map[*transport.Link]*observer{},
	}
	// Held from here on, because links may come up before the overlay exists.
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.transport, err = transport.Listen(link, (*handler)(n)); err != nil {
		return nil, errors.Join(err, releaseKey())
	}
	n.ctx, n.stop = context.WithCancel(context.Background())
	protocol := config.overlay()
	protocol.ID, protocol.Seed = n.transport.ID(), rand.Uint64()
	n.overlay = overlay.New(protocol, (*driver)(n), n.clock.now())
	n.loadContacts()
	_ = n.setMeta(config.Meta) // Validate has encoded it once already
	n.step()
	n.tasks.Go(n.run)
	return n, nil
}

func (n *Node) run() {
	steps, saves := time.NewTicker(overlay.StepInterval), time.NewTicker(saveContactsEvery)
	defer steps.Stop()
	defer saves.Stop()
	for turn := 0; ; turn++ {
		select {
		case <-n.ctx.Done():
			return
		case <-saves.C:
			n.tasks.Go(n.saveContacts)
		case due := <-steps.C:
			n.mu.Lock()
			n.step()
			n.mu.Unlock()
			if turn%stepsPerWait == 0 {
				n.measureWait(due)
			}
		}
	}
}

// measureWait goes to the back of the scheduler's queue, where packets wait. A timer alone jumps it.
func (n *Node) measureWait(since time.Time) {
	runtime.Gosched()
	n.mu.Lock()
	defer n.mu.Unlock()
	n.overlay.NoteWait(time.Since(since))
}

func (n *Node) step() {
	if !n.stopped {
		n.overlay.Step(n.clock.now())
		n.notice()
	}
}

// notice follows up anything that may have changed the overlay.
func (n *Node) notice() {
	switch {
	case !n.closed:
		n.noticeJoin()
	case n.overlay.Gone():
		n.halt()
	}
}

// ID returns the player's identity.
func (n *Node) ID() ID { return n.transport.ID() }

// Addr returns the host:port that the node listens on.
func (n *Node) Addr() string { return n.transport.LocalAddr().String() }

// JoinLine returns what others put into Config.Join to join through this node.
func (n *Node) JoinLine() string { return n.transport.JoinLine() }

// World returns the side of the world and the AoI radius. A joiner knows them once it has reached the mesh.
func (n *Node) World() (size, aoi float64, known bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	size, aoi = n.overlay.World()
	return size, aoi, size > 0
}

// Meta returns a copy of the player's description.
func (n *Node) Meta() map[string]string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return maps.Clone(n.meta)
}

// SetMeta replaces the player's description, and tells its neighbours.
func (n *Node) SetMeta(meta map[string]string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return ErrClosed
	}
	return n.setMeta(meta)
}

func (n *Node) setMeta(meta map[string]string) error {
	encoded, err := wire.EncodeMeta(meta)
	if err == nil {
		n.meta = maps.Clone(meta)
		n.overlay.SetMeta(n.clock.now(), encoded)
	}
	return err
}
