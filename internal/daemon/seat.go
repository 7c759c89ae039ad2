package daemon

import (
	"sync"
	"time"

	"github.com/quon/quon/internal/bot"
	"github.com/quon/quon/node"
	"github.com/quon/quon/node/metrics"
	"github.com/quon/quon/workload"
)

// seat is one of a daemon's places in the mesh: a port, a slot and a metric label that one player after another takes.
// It implements api.Player.
type seat struct {
	daemon  *Daemon
	slot    int
	metrics *metrics.Collector
	// Only the goroutine that plays uses config and player.
	config node.Config
	// player is nil until the world is known.
	player *workload.Player

	mu   sync.Mutex
	node *node.Node
	// bot is nil until the node has joined.
	bot *bot.Bot
	// leaving is set from the decision to leave until the next node has started.
	leaving             bool
	controlled, steered bool
	rejoins             uint64
	// tallies holds all that has been taken from the seat's bots.
	tallies workload.Tallies
}

func (s *seat) Node() *node.Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.node
}

func (s *seat) Controlled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.controlled
}

func (s *seat) Control(steers bool, action func(*node.Node) error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.leaving:
		return node.ErrClosed
	case s.bot == nil:
		err = action(s.node)
	default:
		s.bot.With(func(p *workload.Player, _ time.Duration) {
			if err = action(s.node); err == nil && steers && !s.steered {
				p.Suspend()
			}
		})
	}
	if err == nil {
		s.controlled, s.steered = true, s.steered || steers
	}
	return err
}

// startBot hands the node to the player, but for what a client has already taken over.
func (s *seat) startBot(standStill bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if standStill || s.steered {
		s.player.Suspend()
	}
	s.bot = bot.Start(s.node, s.player, s.daemon.clock)
}

// retire reserves the player's departure, unless a client controls it.
func (s *seat) retire() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.controlled {
		return false
	}
	s.leaving = true
	s.rejoins++
	return true
}

// leave stops the bot and takes the node out of the mesh gracefully.
func (s *seat) leave() error {
	s.mu.Lock()
	if s.leaving = true; s.bot != nil {
		s.bot.Stop()
		s.bot.With(func(p *workload.Player, _ time.Duration) { s.tallies.Merge(p.TakeTallies()) })
		s.bot = nil
	}
	n := s.node
	s.mu.Unlock()
	return n.Close()
}
