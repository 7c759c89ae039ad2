package daemon

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"go.uber.org/zap"

	"github.com/quon/quon/node"
)

const (
	// wayBackPoll is how often a player whose time is up looks for a neighbour to come back through.
	wayBackPoll = time.Second
	// founderPatience is how long a first node's successor tries its predecessor's neighbours before it is
	// a first node again. Everybody else joins through it, so it must not wait for ever.
	founderPatience = 15 * time.Second
)

// ErrRefused is in the error of a daemon that its mesh turned away.
var ErrRefused = errors.New("cannot join")

// enter starts a new player's node, which joins through contacts and then the slot's own join addresses.
func (s *playerSlot) enter(contacts []string) error {
	config := s.config
	config.Join = slices.Concat(contacts, config.Join)
	s.player = nil
	if w := (world{config.World, config.AoI}); w.known() {
		if err := s.newPlayer(w); err != nil {
			return err
		}
		config.Position = new(s.player.Motion(s.daemon.clock()).Pos)
	}
	if s.config.Position != nil {
		config.Position = s.config.Position
	}
	n, err := node.Start(config)
	if err != nil {
		return err
	}
	// Successors keep the port, so that a join line stays good.
	host, _, _ := splitAddress(config.Listen)
	s.config.Listen = net.JoinHostPort(host, strconv.Itoa(int(netip.MustParseAddrPort(n.Addr()).Port())))
	s.metrics.Watch(n)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.node, s.leaving = n, false
	return nil
}

func (s *playerSlot) newPlayer(w world) error {
	factory, err := s.daemon.stage.factoryFor(w)
	if err != nil {
		return err
	}
	now := s.daemon.clock()
	s.player = factory.Player(s.number, rand.Uint64(), now)
	if match := s.daemon.config.Match; match != 0 {
		return s.player.Host(now, match)
	}
	return nil
}

// play runs one player after another until ctx ends, starting with the one that has entered.
func (s *playerSlot) play(ctx context.Context) error {
	for {
		contacts, err := s.session(ctx)
		left := s.leave()
		if ctx.Err() != nil {
			return left
		}
		if err := errors.Join(err, left); err != nil {
			return err
		}
		if err := s.enter(contacts); err != nil {
			return err
		}
	}
}

// session plays until the player should leave, and returns the contacts for its successor.
func (s *playerSlot) session(ctx context.Context) (contacts []string, _ error) {
	n, log := s.Node(), s.config.Logger
	if joined, err := s.awaitJoin(ctx); !joined {
		return nil, err
	}
	s.config.World, s.config.AoI, _ = n.World()
	log.Info("joined", zap.Stringer("id", n.ID()), zap.String("listen", n.Addr()), zap.Int("neighbors", len(n.Neighbors())))
	if s.player == nil {
		if err := s.newPlayer(world{s.config.World, s.config.AoI}); err != nil {
			return nil, err
		}
	}
	if start := s.config.Position; start != nil {
		s.player.Teleport(s.daemon.clock(), *start)
		s.config.Position = nil
	}
	playTime, leaves := s.player.PlayTime()
	if err := s.startBot(); err != nil {
		return nil, err
	}

	for wait := playTime; leaves && !s.daemon.keepsPlayers() && pause(ctx, wait); wait = wayBackPoll {
		if contacts = n.JoinAddrs(); len(contacts)+len(s.config.Join) == 0 {
			continue
		}
		if !s.retire() {
			break
		}
		log.Info("play time is over; coming back as a new player", zap.Stringer("id", n.ID()))
		return contacts, nil
	}
	<-ctx.Done()
	return nil, nil
}

// awaitJoin reports whether the node joined. If not, and with no error, the slot should found the mesh anew.
func (s *playerSlot) awaitJoin(ctx context.Context) (joined bool, _ error) {
	if len(s.config.Join) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.daemon.patience)
		defer cancel()
	}
	err := s.Node().WaitReady(ctx)
	if err != nil && ctx.Err() == nil {
		return false, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err == nil, nil
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
