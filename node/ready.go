package node

import (
	"context"
	"fmt"

	"github.com/quon/quon/node/transport"
)

const maxJoinAddrs = 4

// Ready reports whether the node has joined and linked to the neighbours it was told of.
// A first node is ready at once, and a node stays ready when it is isolated.
func (n *Node) Ready() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !n.closed && n.driver.Ready()
}

// WaitReady waits until the node is Ready. It fails early if the mesh turned the node away, with an error
// that says why: another key, mesh name, protocol version or world. A join address that does not answer
// is no error, since it may yet start.
func (n *Node) WaitReady(ctx context.Context) error {
	j := n.network.joining
	select {
	case <-j.settled:
	case <-n.ctx.Done():
	case <-ctx.Done():
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case n.closed:
		return ErrClosed
	case n.driver.Ready():
		return nil
	case j.refusal != nil:
		return j.refusal
	case j.lastFailure != "":
		return fmt.Errorf("not joined (%s): %w", j.lastFailure, ctx.Err())
	}
	return ctx.Err()
}

// JoinAddrs returns the addresses of some present neighbours, for the Config.Join of a node that follows this one.
func (n *Node) JoinAddrs() (addrs []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for neighbor := range n.driver.Neighbors(0) {
		if l, ok := neighbor.Link.(*transport.Link); ok && !l.Relayed() && len(addrs) < maxJoinAddrs {
			addrs = append(addrs, l.Remote().String())
		}
	}
	return addrs
}
