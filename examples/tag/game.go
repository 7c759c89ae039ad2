package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/quon/quon/node"
)

// Metres, and metres a second.
const (
	fieldSize  = 60
	sight      = 90 // the whole field
	reach      = 2
	chaseSpeed = 8
	fleeSpeed  = 5
)

const (
	// headStart is how long a new "it" stands and counts.
	headStart = 2 * time.Second
	// patience is how long the game goes without an "it", as when that player quits, before one steps in.
	patience = 3 * time.Second

	tagMessage = "you are it"
)

// game is one player's rules. Who is "it" travels as metadata, so late joiners know; a tag is a reliable message.
type game struct {
	node   *node.Node
	events *node.Subscription
	say    func(format string, args ...any)

	it bool
	// lastIt is when this player became "it", or else when it last knew of one.
	lastIt time.Time
}

func newGame(n *node.Node, say func(string, ...any)) *game {
	return &game{node: n, events: n.Events(), say: say, lastIt: time.Now()}
}

// frame never waits for the network.
func (g *game) frame(now time.Time) error {
	for e, ok := g.events.Poll(); ok; e, ok = g.events.Poll() {
		switch {
		case e.Kind == node.Enter:
			g.say("%q is here", e.Meta["name"])
		case e.Kind == node.Message && string(e.Data) == tagMessage:
			if err := g.become(true, now); err != nil {
				return err
			}
		}
	}
	here, others := g.node.Frame(now, nil)
	slices.SortFunc(others, func(a, b node.Neighbor) int { return cmp.Compare(here.Dist(a.Position), here.Dist(b.Position)) })
	// With no server to ask, the lowest ID settles who steps in, and who stays "it" if there are two.
	outranks := func(other node.Neighbor) bool { return other.ID.Compare(g.node.ID()) < 0 }
	chaser := slices.IndexFunc(others, func(other node.Neighbor) bool { return other.Meta["it"] != "" })
	switch {
	case g.it && (now.Sub(g.lastIt) < headStart || len(others) == 0):
	case g.it && chaser >= 0 && outranks(others[chaser]):
		return g.become(false, now)
	case g.it:
		return g.chase(here, others[0], now)
	case chaser >= 0:
		g.lastIt = now
		return g.node.Move(here, heading(others[chaser].Position, here, fleeSpeed))
	case now.Sub(g.lastIt) > patience && !slices.ContainsFunc(others, outranks):
		return g.become(true, now)
	}
	return g.node.Move(here, node.Point{})
}

func (g *game) chase(here node.Point, prey node.Neighbor, now time.Time) error {
	// A send fails if the prey has just left. Then the chase goes on.
	if here.Dist(prey.Position) <= reach && g.node.Send(prey.ID, []byte(tagMessage), node.Reliable) == nil {
		g.say("tagged %q", prey.Meta["name"])
		return g.become(false, now)
	}
	return g.node.Move(here, heading(here, prey.Position, chaseSpeed))
}

func (g *game) become(it bool, now time.Time) error {
	g.it, g.lastIt = it, now
	meta := g.node.Meta()
	if delete(meta, "it"); it {
		meta["it"] = "yes"
		g.say("you are it")
	}
	return g.node.SetMeta(meta)
}

func heading(from, to node.Point, speed float64) node.Point {
	return to.Sub(from).Scale(speed / max(from.Dist(to), 1))
}
