package transport

import (
	"bytes"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/quon/quon/node/wire"
)

// maxUnreliableBacklog is the most that may be queued on a stream ahead of an unreliable message.
const maxUnreliableBacklog = 32 << 10

// outbox stands between Send, which never blocks, and QUIC, which does when a peer goes silent. Each
// lane has a goroutine only while it has something to send.
type outbox struct {
	mu        sync.Mutex
	held      bool // the link is not up yet
	datagrams [][]byte
	sending   bool
	stream    []byte
	writing   bool
	wroteAt   time.Time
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
	relayed := l.Relayed()
	switch {
	case o.closing:
		return false
	case reliable && len(o.stream)+len(msg) <= maxQueuedBytes:
		o.stream = appendFrame(o.stream, frameReliable, msg)
	case !reliable && relayed && len(o.stream) < maxUnreliableBacklog:
		o.stream = appendFrame(o.stream, frameUnreliable, msg)
	case !reliable && !relayed && len(o.datagrams) < maxQueuedDatagrams:
		o.datagrams = append(o.datagrams, bytes.Clone(msg))
	default:
		l.transport.drops.add(DropSendQueue)
		if reliable {
			o.closing, o.stream = true, nil
			l.fail(errStalled)
		}
		return false
	}
	o.wake(l)
	return true
}

// Close ends the link once queued reliable messages are delivered, or after two seconds. Messages
// that were on their way may still arrive before LinkDown.
func (l *Link) Close() {
	o := &l.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closing {
		return
	}
	o.closing = true
	o.deadline = time.AfterFunc(closeTimeout, func() { l.path().abort(codeDone) })
	o.wake(l)
}

// flush starts to send what was held back.
func (o *outbox) flush(l *Link) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = false
	o.wake(l)
}

// hold keeps messages back until the next flush.
func (o *outbox) hold() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = true
}

// wake starts a goroutine for each lane that needs one. The caller holds o.mu.
func (o *outbox) wake(l *Link) {
	if o.held {
		return
	}
	if !o.writing && (len(o.stream) > 0 || o.closing) {
		o.writing = true
		go o.writeStream(l.path())
	}
	if !o.sending && len(o.datagrams) > 0 {
		o.sending = true
		go o.sendDatagrams(l.path().direct())
	}
}

func (o *outbox) sendDatagrams(conn *quic.Conn) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.datagrams) > 0 {
		msg := o.datagrams[0]
		o.datagrams = o.datagrams[:copy(o.datagrams, o.datagrams[1:])]
		o.mu.Unlock()
		_ = conn.SendDatagram(msg) // the reader reports a dead connection
		o.mu.Lock()
	}
	o.sending = false
}

func (o *outbox) writeStream(p path) {
	const chunk = 16 << 10 // so that what waits on QUIC still counts toward the queue's limit
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.stream) > 0 {
		n := min(len(o.stream), chunk)
		batch := o.stream[:n]
		o.stream = o.stream[n:]
		o.mu.Unlock()
		_, _ = p.Write(batch) // the reader reports a dead path
		o.mu.Lock()
		o.wroteAt = time.Now()
	}
	if o.closing {
		_ = p.CloseWrite()
	}
	o.stream, o.writing = nil, false
}

// settle waits until what this end wrote has very likely arrived. QUIC does not say when it has, and
// closing a connection discards the rest.
func (o *outbox) settle(p path) {
	grace := 3*p.stats().SmoothedRTT + 100*time.Millisecond
	for end := time.Now().Add(closeTimeout); time.Now().Before(end); {
		o.mu.Lock()
		wait := grace - time.Since(o.wroteAt)
		if o.writing {
			wait = grace
		}
		o.mu.Unlock()
		if wait <= 0 {
			return
		}
		select {
		case <-p.gone():
			return
		case <-time.After(min(wait, time.Until(end))):
		}
	}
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
