package node

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"go.uber.org/zap"

	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

const (
	maxSeedDials  = 4
	maxKnownSeeds = 256
)

type joining struct {
	// settled is closed once the node is ready or has been refused.
	settled   chan struct{}
	isSettled bool
	refusal   error

	// turn picks the next join address, and then the next of the addresses that it stands for.
	turn, dials int
	seeds       map[seedKey]*seed
	// failed holds the join addresses that have been dialled in vain.
	failed      map[string]bool
	lastFailure string
	// isolated is what was last logged.
	isolated bool
}

// seedKey names one of the addresses that a join address stands for. addr is empty where it stands for none.
type seedKey struct{ join, addr string }

type seed struct {
	join string
	// id is who answered last time, which saves dialling a neighbour again.
	id ID
	// logged is the last failure, which is logged once however often it repeats.
	logged string
}

func (s *seed) explain(cause error) error { return fmt.Errorf("join %s: %w", s.join, cause) }

func newJoining() joining {
	return joining{settled: make(chan struct{}), seeds: map[seedKey]*seed{}, failed: map[string]bool{}}
}

// Ready reports whether the node has joined and linked to the neighbours it was told of.
// A first node is ready at once, and a node stays ready when it is isolated.
func (n *Node) Ready() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !n.closed && n.overlay.Ready()
}

// WaitReady waits until the node is Ready. It fails early if the mesh turned the node away, with an error
// that says why: another key, mesh name, protocol version or world. A join address that does not answer
// is no error, since it may yet start.
func (n *Node) WaitReady(ctx context.Context) error {
	select {
	case <-n.joining.settled:
	case <-n.ctx.Done():
	case <-ctx.Done():
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case n.closed:
		return ErrClosed
	case n.overlay.Ready():
		return nil
	case n.joining.refusal != nil:
		return n.joining.refusal
	case n.joining.lastFailure != "":
		return fmt.Errorf("not joined (%s): %w", n.joining.lastFailure, ctx.Err())
	}
	return ctx.Err()
}

// JoinAddrs returns the addresses of some present neighbours, for the Config.Join of a node that follows this one.
func (n *Node) JoinAddrs() (addrs []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for neighbor := range n.overlay.Neighbors(0) {
		if l, ok := neighbor.Link.(*transport.Link); ok && !l.Relayed() && len(addrs) < maxSeedDials {
			addrs = append(addrs, l.Remote().String())
		}
	}
	return addrs
}

// noticeJoin follows the overlay's place in the mesh, after anything that may have changed it.
func (n *Node) noticeJoin() {
	if n.overlay.Ready() {
		n.settle(nil)
	}
	cause := n.overlay.Isolation()
	switch j := &n.joining; {
	case cause != nil && !j.isolated:
		n.log.Warn("isolated; looking for the mesh", zap.Error(cause))
	case cause == nil && j.isolated:
		n.log.Info("connected again")
	}
	n.joining.isolated = cause != nil
}

// noticeRefusal takes the end of a link that this node dialled. Only a join address can turn the node away:
// any other peer may be a stale contact.
func (n *Node) noticeRefusal(peer ID, err error) {
	if !isRefusal(err) {
		err = n.overlay.Refusal(peer)
	}
	for _, s := range n.joining.seeds {
		switch {
		case s.id != peer:
		case err == nil:
			s.logged = ""
		default:
			n.turnedAway(s, err)
		}
	}
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*transport.RefusedError](err)
	_, impostor := errors.AsType[*transport.IdentityError](err)
	return refused || impostor
}

func (n *Node) turnedAway(s *seed, cause error) {
	err := s.explain(cause)
	n.settle(err)
	if n.overlay.Joined() {
		n.logFailure(s, "a join address refuses this node; the mesh may have split", err)
	} else {
		n.logFailure(s, "cannot join through this address", err)
	}
}

func (n *Node) logFailure(s *seed, outlook string, err error) {
	n.joining.lastFailure = err.Error()
	if s.logged != err.Error() {
		s.logged = err.Error()
		n.log.Warn(outlook, zap.Error(err))
	}
}

func (n *Node) settle(refusal error) {
	if j := &n.joining; !j.isSettled && (refusal == nil || !n.overlay.Joined()) {
		j.isSettled, j.refusal = true, refusal
		close(j.settled)
	}
}

// dialSeed resolves the name anew each time, because the players behind it come and go.
func (n *Node) dialSeed() {
	j := &n.joining
	if j.dials == maxSeedDials {
		return
	}
	join := n.config.Join[j.turn%len(n.config.Join)]
	j.turn++
	j.dials++
	n.tasks.Go(func() {
		ctx, cancel := context.WithTimeout(n.ctx, 2*overlay.DialTimeout)
		defer cancel()
		s, err := n.reach(ctx, join)
		n.mu.Lock()
		defer n.mu.Unlock()
		j.dials--
		switch {
		case n.closed:
		case err == nil:
			n.overlay.SeedReached(n.clock.now(), s.id)
		default:
			n.seedFailed(s, err)
		}
	})
}

func (n *Node) seedFailed(s *seed, err error) {
	j := &n.joining
	j.failed[s.join] = true
	if !slices.ContainsFunc(n.config.Join, func(join string) bool { return !j.failed[join] }) {
		n.overlay.SeedsFailed()
	}
	if isRefusal(err) {
		n.turnedAway(s, err)
	} else if !n.overlay.Joined() {
		n.logFailure(s, "cannot join yet; still trying", s.explain(err))
	}
}

// reach links to one of the players at a join address, unless it is linked already. It returns the one that it tried.
func (n *Node) reach(ctx context.Context, join string) (*seed, error) {
	targets, err := n.transport.Resolve(ctx, join)
	for _, i := range rand.Perm(len(targets)) {
		s, linked := n.seedAt(join, targets[i].Addr)
		if linked {
			return s, nil
		}
		var l *transport.Link
		if l, err = n.transport.Dial(ctx, targets[i], true); errors.Is(err, transport.ErrSelf) {
			continue
		} else if err != nil {
			return s, err
		}
		n.mu.Lock()
		s.id = l.Peer()
		n.mu.Unlock()
		return s, nil
	}
	s, _ := n.seedAt(join, nil)
	return s, err
}

func (n *Node) seedAt(join string, addr wire.Addr) (s *seed, linked bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	seeds := n.joining.seeds
	key := seedKey{join, string(addr)}
	if seeds[key] == nil {
		if len(seeds) == maxKnownSeeds {
			clear(seeds)
		}
		seeds[key] = &seed{join: join}
	}
	return seeds[key], n.overlay.Linked(seeds[key].id)
}
