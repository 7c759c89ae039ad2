package transport

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/quon/quon/node/wire"
)

// maxUnreliableBacklog is the most that may be queued on a stream ahead of an unreliable message.
const maxUnreliableBacklog = 32 << 10

// outbox stands between Send, which never blocks, and QUIC, which does when a peer goes silent.
type outbox struct {
	mu        sync.Mutex
	held      bool // the hello is waiting for a first message to go with
	stream    *lane
	datagrams [][]byte
	unsent    unsentDatagrams
	sending   bool        // a goroutine is sending the datagrams
	closing   bool        // no more messages are taken
	deadline  *time.Timer // bounds closing
}

// Send copies msg and queues it. It returns false, and counts a drop, if msg is over wire.MaxDatagram
// (wire.MaxMessage if reliable) or the queue is full. A full reliable queue also closes the link.
func (l *Link) Send(msg []byte, reliable bool) bool {
	if len(msg) > wire.MaxMessage || len(msg) > wire.MaxDatagram && !reliable {
		l.transport.drops.add(DropTooLarge)
		return false
	}
	o := &l.out
	o.mu.Lock()
	defer o.mu.Unlock()
	relayed, backlog := l.Relayed(), len(o.stream.queue)
	switch {
	case o.closing:
		return false
	case reliable && backlog+len(msg) <= maxQueuedBytes:
		o.stream.push(frameReliable, msg)
	case !reliable && relayed && backlog < maxUnreliableBacklog:
		o.stream.push(frameUnreliable, msg)
	case !reliable && !relayed && len(o.datagrams) < maxQueuedDatagrams:
		o.datagrams = append(o.datagrams, bytes.Clone(msg))
		o.unsent.bytes += uint64(len(msg))
	default:
		l.transport.drops.add(DropSendQueue)
		if reliable {
			o.closing, o.stream.queue = true, nil
			l.fail(errStalled)
		}
		return false
	}
	o.wake()
	return true
}

// TakesDatagram reports whether an unreliable message would leave within about a round trip, and counts a drop if
// not. Datagrams leave in order, so a caller that asks before the less urgent ones keeps the way clear for the rest.
func (l *Link) TakesDatagram(size int) bool {
	stats := l.path().stats()
	o := &l.out
	o.mu.Lock()
	defer o.mu.Unlock()
	takes := len(o.stream.queue) < maxUnreliableBacklog/2
	if !l.Relayed() {
		takes = o.unsent.allows(size, stats) && len(o.datagrams) < maxQueuedDatagrams-urgentDatagrams
	}
	if !takes {
		l.transport.drops.add(DropSendQueue)
	}
	return takes
}

// Abort ends the link at once. Unlike a crash, it tells the peer.
func (l *Link) Abort() {
	l.out.seal()
	go l.abort(codeDone)
}

// Close ends the stream after what is queued. The peer ends the link when it has read that far, or has closed it
// too; closeTimeout bounds the wait. Messages that were on their way may still arrive before LinkDown.
func (l *Link) Close() {
	o := &l.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closing {
		return
	}
	o.closing, o.stream.ending = true, true
	o.deadline = time.AfterFunc(closeTimeout, func() { l.abort(codeDone) })
	o.wake()
}

// sendHello tells the peer who this node is and, when that changes, how it is reached.
func (l *Link) sendHello() {
	greeting := l.transport.helloFor(l.peer, l.path()).encode()
	o := &l.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closing {
		o.stream.push(frameHello, greeting)
		o.wake()
	}
}

// hold keeps messages back, or lets them go.
func (o *outbox) hold(held bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = held
	o.wake()
}

// wake starts the goroutines that there is work for. The caller holds o.mu.
func (o *outbox) wake() {
	if o.held {
		return
	}
	o.stream.wake()
	if !o.sending && len(o.datagrams) > 0 {
		o.sending = true
		go o.sendDatagrams(o.stream.path.direct())
	}
}

func (o *outbox) sendDatagrams(conn *quic.Conn) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.datagrams) > 0 {
		msg := o.datagrams[0]
		o.datagrams = slices.Delete(o.datagrams, 0, 1)
		o.mu.Unlock()
		_ = conn.SendDatagram(msg) // the link's reader reports a dead connection
		o.mu.Lock()
	}
	o.sending = false
}

// seal takes no more messages.
func (o *outbox) seal() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closing = true
	if o.deadline != nil {
		o.deadline.Stop()
	}
}
