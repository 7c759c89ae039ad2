package node

import (
	"context"
	"slices"

	"go.uber.org/zap"

	"github.com/quon/quon/node/overlay"
	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

// handler is the Node as the transport sees it.
type handler Node

func (h *handler) Admit() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.closed && h.overlay.Admit()
}

func (h *handler) LinkUp(l *transport.Link) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed:
	case l.Observer():
		h.observers[l] = &observer{}
	default:
		h.conns[l] = h.overlay.LinkUp(h.clock.now(), l)
	}
}

func (h *handler) Message(l *transport.Link, msg []byte, reliable bool) {
	n := (*Node)(h)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopped {
		return
	}
	conn := n.conns[l]
	if conn == nil {
		n.inspect(l, msg)
		return
	}
	if hop, ok := n.overlay.Receive(n.clock.now(), conn, msg, reliable); ok {
		n.recentLatency += (hop.Latency - n.recentLatency) / 32
		if n.config.OnLatency != nil {
			n.config.OnLatency(hop)
		}
	}
	n.notice()
}

func (h *handler) LinkDown(l *transport.Link, err error) {
	n := (*Node)(h)
	n.mu.Lock()
	defer n.mu.Unlock()
	if conn := n.conns[l]; conn != nil && !n.stopped {
		n.overlay.LinkDown(n.clock.now(), conn)
		if l.Dialed() {
			n.noticeRefusal(l.Peer(), err)
		}
		n.notice()
	}
	delete(n.conns, l)
	delete(n.observers, l)
}

// driver is the Node as the overlay sees it. Its methods are called with the mutex held.
type driver Node

func (d *driver) Dial(id wire.ID, addr wire.Addr, source wire.ID) {
	target := transport.Target{ID: id, Addr: slices.Clone(addr), From: source}
	d.tasks.Go(func() {
		ctx, cancel := context.WithTimeout(d.ctx, overlay.DialTimeout)
		defer cancel()
		if _, err := d.transport.Dial(ctx, target, false); err != nil {
			d.log.Debug("dial failed", zap.Stringer("peer", id), zap.Error(err))
			d.mu.Lock()
			defer d.mu.Unlock()
			d.overlay.DialFailed(d.clock.now(), id)
		}
	})
}

func (d *driver) DialSeed() { (*Node)(d).dialSeed() }

func (d *driver) Event(e overlay.Event) { (*Node)(d).publish(e) }
