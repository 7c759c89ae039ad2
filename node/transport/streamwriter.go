package transport

import "sync"

// streamWriter queues frames for one path's stream. It has a goroutine only while it has something to write.
type streamWriter struct {
	mu      *sync.Mutex // the sendQueue's; it guards the fields below, and push and wake want it held
	path    path
	queue   []byte // encoded frames, of which the first may be partly written
	writing bool   // the goroutine runs
	ending  bool   // close the stream once the queue is empty
}

func (w *streamWriter) push(kind frameKind, body []byte) { w.queue = appendFrame(w.queue, kind, body) }

func (w *streamWriter) wake() {
	if !w.writing && (len(w.queue) > 0 || w.ending) {
		w.writing = true
		go w.write()
	}
}

// end closes the stream after what is queued.
func (w *streamWriter) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ending = true
	w.wake()
}

func (w *streamWriter) write() {
	const chunk = 16 << 10 // so that what waits on QUIC still counts toward the queue's limit
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.queue) > 0 || w.ending {
		size := min(len(w.queue), chunk)
		batch := w.queue[:size]
		w.queue = w.queue[size:]
		w.ending = w.ending && size > 0
		w.mu.Unlock()
		// The link's reader reports a dead path.
		if size > 0 {
			_, _ = w.path.Write(batch)
		} else {
			_ = w.path.CloseWrite()
		}
		w.mu.Lock()
	}
	w.queue = nil
	w.writing = false
}
