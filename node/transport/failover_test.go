package transport_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/internal/memnet"
	"github.com/quon/quon/node"
	"github.com/quon/quon/node/transport"
)

const (
	firstRelay  = "192.0.2.1:4001"
	secondRelay = "192.0.2.2:4001"
)

func at(x float64) *node.Point { return &node.Point{X: x, Y: 500} }

// within returns how long it takes for a condition to hold, and fails the test if that is over limit.
func within(t *testing.T, limit time.Duration, what string, met func() bool) time.Duration {
	t.Helper()
	start := time.Now()
	for !met() {
		if time.Since(start) > limit {
			t.Fatalf("not %s after %v", what, limit)
		}
		transport.Pass(100 * time.Millisecond)
	}
	return time.Since(start)
}

// hearEachOther returns the condition that a message has gone each way since the call.
func hearEachOther(a, b *node.Node) func() bool {
	hears := func(to, from *node.Node) func() bool {
		events := to.Events()
		heard := false
		return func() bool {
			_, _ = from.Broadcast([]byte("here"), node.Unreliable) // it may have nobody to send to
			for e, ok := events.Poll(); ok; e, ok = events.Poll() {
				heard = heard || e.Kind == node.Message && e.Peer == from.ID()
			}
			return heard
		}
	}
	ab := hears(b, a)
	ba := hears(a, b)
	return func() bool { return !slices.Contains([]bool{ab(), ba()}, false) }
}

// hiddenPair starts two neighbours that can reach each other only through a relay.
func hiddenPair(t *testing.T, n *memnet.Network) (a, b *node.Node) {
	n.SetRoute(memnet.Behind(memnet.NewNAT("203.0.113.1", "10.1.0.0/16", true), memnet.NewNAT("203.0.113.2", "10.2.0.0/16", true)))
	a = startNode(t, n, "10.1.0.2:4001", node.Config{Join: []string{firstRelay}, Position: at(100)})
	b = startNode(t, n, "10.2.0.2:4001", node.Config{Join: []string{firstRelay}, Position: at(110)})
	within(t, 20*time.Second, "neighbours", hearEachOther(a, b))
	return a, b
}

func TestARelaysClientsMeetAgainWithinTenSecondsOfItsLoss(t *testing.T) {
	for _, restarts := range []bool{true, false} {
		// The loss comes at each phase of the keep-alives and heartbeats.
		for phase := range transport.Scaled(6, 2) {
			t.Run(fmt.Sprint("restarts ", restarts, " phase ", phase), func(t *testing.T) {
				transport.OnMemnet(t, func(t *testing.T, n *memnet.Network) {
					relay := startNode(t, n, firstRelay, node.Config{Relay: true, Position: at(500)})
					if !restarts {
						// It lies beyond the first, so the two have had no reason to link to it.
						startNode(t, n, secondRelay, node.Config{Relay: true, Position: at(900), Join: []string{firstRelay}})
						transport.Pass(time.Second)
					}
					a, b := hiddenPair(t, n)
					transport.Pass(20*time.Second + time.Duration(phase)*450*time.Millisecond)
					relay.Kill()
					if restarts {
						startNode(t, n, firstRelay, node.Config{Relay: true, Position: at(500)})
					}
					transport.Pass(time.Second)
					t.Log("met after", time.Second+within(t, 9*time.Second, "neighbours again", hearEachOther(a, b)))
				})
			})
		}
	}
}

func TestAPlayerBackFromARandomisingNATIsDirectAgainWithinThirtySeconds(t *testing.T) {
	transport.OnMemnet(t, func(t *testing.T, n *memnet.Network) {
		const neighbours = 8
		others := memnet.NewNAT("203.0.113.2", "10.2.0.0/16", false)
		goHome := func() { n.SetRoute(memnet.Behind(memnet.NewNAT("203.0.113.1", "10.1.0.0/16", false), others)) }
		goHome()
		startNode(t, n, firstRelay, node.Config{Relay: true, Position: at(500)})
		roamer := startNode(t, n, "10.1.0.2:4001", node.Config{Join: []string{firstRelay}, Position: at(100)})
		for i := range neighbours {
			transport.Pass(time.Second)
			startNode(t, n, fmt.Sprint("10.2.0.2:", 5000+i), node.Config{Join: []string{firstRelay}, Position: at(101 + float64(i))})
		}
		linked := func(relayed int) func() bool {
			return func() bool {
				stats := roamer.Stats().Transport
				return stats.RelayedLinks == relayed && stats.RelayedLinks+stats.DirectLinks >= neighbours
			}
		}
		within(t, 30*time.Second, "direct", linked(0))
		n.SetRoute(memnet.Behind(memnet.NewNAT("203.0.113.99", "10.1.0.0/16", true), others))
		within(t, time.Minute, "relayed", linked(neighbours))
		transport.Pass(150 * time.Second) // until the wait between tries is long
		goHome()
		t.Log("direct after", within(t, 30*time.Second, "direct again", linked(0)))
	})
}
