// Package gossip is what a libp2p user would build instead of QuON: gossipsub with one topic per map cell.
// A player publishes in its own cell six times a second, and subscribes to the cells that its AoI touches.
// Peers are found for free, by an oracle that sees the whole map.
package gossip

import (
	"context"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/swarm"
)

const (
	introduceEvery = 500 * time.Millisecond
	// dialLead is how far either of two players walks during a handshake, identify and the opening of streams, in metres.
	dialLead = 10
	// linger keeps an idle connection for a peer that may turn back.
	linger = 15 * time.Second
)

// Tuning is what the benchmark may vary.
type Tuning struct {
	// Cell is the side of a map cell, in metres.
	Cell float64
	// Mesh forwards through gossipsub's usual mesh. Otherwise a publisher sends straight to every subscriber.
	Mesh bool
}

// engine knows its players by a number, which is shorter on the wire than a peer ID.
type engine struct {
	*swarm.Stage[uint32, *player]
	Tuning
	started    uint32
	introduced time.Duration
	// needed says when each pair last had use for its connection.
	needed map[pair]time.Duration
}

// pair has one dialler, so that two players never make two connections.
type pair struct{ dialler, listener *player }

// New returns gossipsub as an experiment.NewEngine.
func New(tuning Tuning) experiment.NewEngine {
	return func(setting experiment.Setting) experiment.Engine {
		return &engine{Stage: swarm.NewStage[uint32, *player](setting), Tuning: tuning, needed: map[pair]time.Duration{}}
	}
}

func (*engine) Name() string { return "gossipsub" }

func (e *engine) RunUntil(ctx context.Context, t time.Duration) time.Duration {
	if t-e.introduced >= introduceEvery {
		e.introduced = t
		e.introduce(ctx, e.Now())
	}
	return e.Stage.RunUntil(ctx, t)
}

// introduce is the oracle. It connects two players shortly before one subscribes to the other's cell.
func (e *engine) introduce(ctx context.Context, now time.Duration) {
	players := e.Nodes()
	places := make([]geom.Point, len(players))
	for i, p := range players {
		places[i] = p.position(now)
	}
	mayHear := func(hearer, speaker int) bool {
		return e.cellsAround(places[speaker], dialLead).distance(places[hearer]) <= e.Overlay.AoI+subscribeLead+dialLead
	}
	for i, a := range players {
		for j, b := range players {
			if a.number > b.number && (mayHear(i, j) || mayHear(j, i)) {
				e.needed[pair{a, b}] = now
				if a.host.Network().Connectedness(b.host.ID()) != network.Connected {
					go a.connect(ctx, b)
				}
			}
		}
	}
	for p, at := range e.needed {
		if now-at > linger {
			delete(e.needed, p)
			go func() { _ = p.dialler.host.Network().ClosePeer(p.listener.host.ID()) }()
		}
	}
}

// connect joins a dial that is already under way. The oracle repeats one that fails, with no backoff.
func (p *player) connect(ctx context.Context, other *player) {
	ctx = network.WithForceDirectDial(ctx, "the peer is known to listen")
	_ = p.host.Connect(ctx, peer.AddrInfo{ID: other.host.ID(), Addrs: other.host.Addrs()})
}
