package node

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"go.uber.org/zap"

	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/transport"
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
	// seeds says who answered at each address last time, which saves dialling a neighbour again.
	seeds map[string]ID
	// lastFailure is logged once, however often it repeats.
	lastFailure string
}

func newJoining() joining { return joining{settled: make(chan struct{}), seeds: map[string]ID{}} }

// Ready reports whether the node has joined and linked to the neighbours it was told of.
// A first node is ready at once.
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

func (n *Node) noticeJoin() {
	if n.joining.isSettled {
		return
	}
	if n.overlay.Ready() {
		n.settle(nil)
	} else if err := n.overlay.Refusal(); err != nil {
		n.settle(err)
	}
}

// noticeRefusal gives up the wait only on the word of a join address: any other peer may be a stale contact.
func (n *Node) noticeRefusal(peer ID, err error) {
	if _, refused := errors.AsType[*transport.RefusedError](err); refused {
		for _, seed := range n.joining.seeds {
			if seed == peer {
				n.settle(err)
			}
		}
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
		id, err := n.reach(ctx, join)
		n.mu.Lock()
		defer n.mu.Unlock()
		j.dials--
		if n.closed {
			return
		}
		if err == nil {
			n.overlay.SeedReached(n.clock.now(), id)
			return
		}
		err = fmt.Errorf("join %s: %w", join, err)
		_, refused := errors.AsType[*transport.RefusedError](err)
		outlook := "cannot join yet; still trying"
		if _, impostor := errors.AsType[*transport.IdentityError](err); refused || impostor {
			n.settle(err)
			outlook = "cannot join through this address"
		}
		if !n.overlay.Joined() && j.lastFailure != err.Error() {
			j.lastFailure = err.Error()
			n.log.Warn(outlook, zap.Error(err))
		}
	})
}

// reach links to one of the players at a join address, unless it is linked already.
func (n *Node) reach(ctx context.Context, join string) (ID, error) {
	targets, err := n.transport.Resolve(ctx, join)
	if err != nil {
		return ID{}, err
	}
	for _, i := range rand.Perm(len(targets)) {
		key := string(targets[i].Addr)
		n.mu.Lock()
		id := n.joining.seeds[key]
		linked := n.overlay.Linked(id)
		n.mu.Unlock()
		if linked {
			return id, nil
		}
		var l *transport.Link
		if l, err = n.transport.Dial(ctx, targets[i], true); errors.Is(err, transport.ErrSelf) {
			continue
		} else if err != nil {
			return ID{}, err
		}
		n.mu.Lock()
		if len(n.joining.seeds) == maxKnownSeeds {
			clear(n.joining.seeds)
		}
		n.joining.seeds[key] = l.Peer()
		n.mu.Unlock()
		return l.Peer(), nil
	}
	return ID{}, err
}
