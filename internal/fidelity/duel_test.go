package fidelity

import (
	"context"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/quon/quon/internal/bot"
	"github.com/quon/quon/node"
	"github.com/quon/quon/workload"
	"github.com/quon/quon/workload/mobility"
	"github.com/quon/quon/workload/traffic"
)

const (
	world     = 1000
	matchSize = 2
)

var directions = []traffic.Direction{traffic.Client, traffic.Server}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFactory returns players who stand in the centre of the world. Slot 0 hosts a match of two.
func newFactory(t *testing.T, profile string) *workload.Factory {
	factory, err := workload.NewFactory(workload.Spec{
		Traffic: profile, Mobility: mobility.Spec{Model: mobility.Spot}, World: world, Match: matchSize,
	})
	check(t, err)
	return factory
}

// duel is a mesh of two on loopback: a host, which sends both sides of a profile, and a node that listens.
type duel struct {
	factory        *workload.Factory
	seed           uint64
	host, listener *node.Node
	events         *node.Subscription
	clock          bot.Clock
	heard          map[traffic.Direction][]message
}

type message struct {
	workload.Message
	at        time.Duration
	continued bool
}

// newDuel returns once the host sees the listener, so that the listener is sent everything.
func newDuel(t *testing.T, factory *workload.Factory, seed uint64) *duel {
	start := func(join ...string) *node.Node {
		n, err := node.Start(node.Config{Listen: "127.0.0.1:0", Join: join, World: world, Position: &node.Point{X: world / 2, Y: world / 2}})
		check(t, err)
		t.Cleanup(n.Kill)
		return n
	}
	d := &duel{factory: factory, seed: seed, host: start(), heard: map[traffic.Direction][]message{}}
	d.listener = start(d.host.JoinLine())
	d.events = d.listener.Events()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	hostEvents := d.host.Events()
	defer hostEvents.Close()
	_, err := hostEvents.Next(ctx)
	check(t, err)
	return d
}

// play runs the bot until the context ends, or until the listener has heard enough of both sides.
func (d *duel) play(ctx context.Context, enough int) {
	d.clock = bot.Since(time.Now())
	defer bot.Start(d.host, d.factory.Player(0, d.seed, 0), d.clock, zap.NewNop()).Stop()
	for len(d.heard[traffic.Client]) < enough || len(d.heard[traffic.Server]) < enough {
		e, err := d.events.Next(ctx)
		if err != nil {
			return
		}
		if part, ok := workload.ParsePart(e.Data); ok {
			m := workload.Message{Data: e.Data, Reliable: e.Delivery == node.Reliable}
			side := directionOf(part)
			d.heard[side] = append(d.heard[side], message{m, d.clock(), part.Continued})
		}
	}
}

func directionOf(part workload.Part) traffic.Direction {
	if part.FromHost {
		return traffic.Server
	}
	return traffic.Client
}
