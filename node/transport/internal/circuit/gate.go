package circuit

import (
	"context"
	"net"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	ma "github.com/multiformats/go-multiaddr"
)

// gate puts each inbound circuit to Config.Enter before any cryptography is spent on it. It is a
// resource manager because only that is told when a circuit's handshake fails.
type gate struct {
	network.NullResourceManager
	enter func(ctx context.Context, relay net.Addr) (admit func(), ok bool)
}

func (g *gate) OpenConnection(_ network.Direction, _ bool, from ma.Multiaddr) (network.ConnManagementScope, error) {
	relay, _, err := quicreuse.FromQuicMultiaddr(from)
	if err != nil {
		return nil, err
	}
	ctx, leave := context.WithCancel(context.Background())
	admit, ok := g.enter(ctx, relay)
	if !ok {
		leave()
		return nil, network.ErrResourceLimitExceeded
	}
	return &ticket{admit: admit, leave: leave}, nil
}

// ticket is a circuit's place inside the gate.
type ticket struct {
	network.NullScope
	admit, leave func()
}

func (t *ticket) Done() { t.leave() }

// handOver gives up an inbound circuit's place once it carries a Stream, which needs a place of its own.
func handOver(c network.Conn) {
	if t, inbound := c.Scope().(*ticket); inbound {
		t.admit()
		t.leave()
	}
}
