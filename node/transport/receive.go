package transport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/time/rate"
)

// start hands l to the handler, and closes up, if it is not nil, after LinkUp.
func (t *Transport) start(l *Link, up chan<- struct{}) (err error) {
	t.mu.Lock()
	switch {
	case t.ctx.Err() != nil:
		err = ErrClosed
	case len(t.links) >= maxLinks && !t.config.Observer:
		err = errTooManyLinks
	default:
		t.links[l] = struct{}{}
		// A new goroutine, because the caller's stack has grown with the handshake.
		t.workers.Go(func() { l.run(up) })
	}
	t.mu.Unlock()
	if err != nil {
		l.path().abort(codeFailed)
	}
	return err
}

// run is the life of a link, from LinkUp to LinkDown.
func (l *Link) run(up chan<- struct{}) {
	t := l.transport
	forget := t.policy.linkUp(l)
	if remote := l.Remote(); l.observer {
		t.socket.observers.Store(remote, l)
		defer t.socket.observers.CompareAndDelete(remote, l)
	}
	l.out.hold(true)
	t.handler.LinkUp(l)
	// If a message came with the peer's hello, this end's hello waits to share a packet with the answer.
	direct, isDirect := l.first.(*directPath)
	l.out.hold(isDirect && !l.dialed && direct.frames.Buffered() > 0)
	if relayed, ok := l.first.(*relayedPath); ok {
		relayed.Admit()
	}
	if up != nil {
		close(up)
	}

	err := l.receive()
	l.out.seal()
	l.mu.Lock()
	if err = cmp.Or(l.failure, err); errors.Is(err, io.EOF) {
		err = nil
	}
	l.mu.Unlock()
	forget()
	t.mu.Lock()
	delete(t.links, l)
	t.mu.Unlock()
	t.handler.LinkDown(l, err)

	// At the end of the peer's stream, this tells it that all has been read.
	l.abort(codeFor(err))
	close(l.finished)
}

// receive delivers messages until the path ends.
func (l *Link) receive() error {
	t, p := l.transport, l.first
	if !l.greeted {
		greeting, err := t.awaitHello(context.Background(), l.peer, p)
		if err != nil {
			return err
		}
		l.takeHello(greeting)
	}
	err := l.receiveFrom(p)
	if relayed, ok := p.(*relayedPath); ok && errors.Is(err, errMoved) {
		if p, err = relayed.follow(); err == nil {
			err = l.receiveFrom(p)
		}
	}
	return err
}

func (l *Link) receiveFrom(p path) error {
	// Until now, QUIC has kept any datagram that overtook the hello.
	ctx, cancel := context.WithCancel(context.Background())
	var datagrams sync.WaitGroup
	defer datagrams.Wait()
	defer cancel()
	if conn := p.direct(); conn != nil {
		datagrams.Go(func() { l.receiveDatagrams(ctx, conn) })
	}
	return l.receiveFrames(p)
}

func (l *Link) receiveDatagrams(ctx context.Context, conn *quic.Conn) {
	for {
		msg, err := conn.ReceiveDatagram(ctx)
		if err != nil {
			return
		}
		l.deliverUnreliable(msg)
	}
}

func (l *Link) deliverUnreliable(msg []byte) {
	if !l.datagramLimit.Allow() {
		l.transport.drops.add(DropRateLimit)
		return
	}
	l.transport.handler.Message(l, msg, false)
}

func (l *Link) receiveFrames(p path) error {
	limit := rate.NewLimiter(streamBytesPerSecond, streamBurst)
	for first := true; ; first = false {
		kind, body, err := p.nextFrame()
		if err != nil {
			return err
		}
		now := time.Now()
		time.Sleep(limit.ReserveN(now, max(len(body), minStreamCharge)).DelayFrom(now))
		switch kind {
		case frameReliable:
			l.transport.handler.Message(l, body, true)
		case frameUnreliable:
			l.deliverUnreliable(body)
		case frameHello:
			update, err := parseHello(body)
			if err != nil {
				return errMalformed
			}
			l.takeHello(update)
		case frameMove:
			return errMoved
		}
		if first {
			l.out.hold(false)
		}
	}
}
