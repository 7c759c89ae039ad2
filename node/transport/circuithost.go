package transport

import (
	"context"
	"sync"

	"github.com/quon/quon/node/transport/internal/circuit"
)

// circuitHost starts libp2p's host on first use, so a mesh without relays never pays for it.
type circuitHost struct {
	closing context.Context // ends when the transport starts to close
	config  circuit.Config

	mu   sync.Mutex
	host *circuit.Host // nil until it is needed; none starts once closing has ended
}

func (c *circuitHost) get() (_ *circuit.Host, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Err() != nil {
		return nil, ErrClosed
	}
	if c.host == nil {
		c.host, err = circuit.New(c.config)
	}
	return c.host, err
}

func (c *circuitHost) close() error {
	c.mu.Lock()
	host := c.host
	c.mu.Unlock()
	if host == nil {
		return nil
	}
	return host.Close()
}
