package transport

import "sync"

// lane queues frames for one path's stream. It has a goroutine only while it has something to write.
type lane struct {
	mu      *sync.Mutex // the outbox's; the methods want it held
	path    path
	queue   []byte
	writing bool
	ending  bool // close the stream once the queue is empty
}

func (n *lane) push(kind frameKind, body []byte) { n.queue = appendFrame(n.queue, kind, body) }

func (n *lane) wake() {
	if !n.writing && (len(n.queue) > 0 || n.ending) {
		n.writing = true
		go n.write()
	}
}

func (n *lane) write() {
	const chunk = 16 << 10 // so that what waits on QUIC still counts toward the queue's limit
	n.mu.Lock()
	defer n.mu.Unlock()
	for len(n.queue) > 0 || n.ending {
		size := min(len(n.queue), chunk)
		batch := n.queue[:size]
		n.queue, n.ending = n.queue[size:], n.ending && size > 0
		n.mu.Unlock()
		// The link's reader reports a dead path.
		if size > 0 {
			_, _ = n.path.Write(batch)
		} else {
			_ = n.path.CloseWrite()
		}
		n.mu.Lock()
	}
	n.queue, n.writing = nil, false
}
