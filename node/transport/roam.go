package transport

import "time"

// addressPoll is how often a node looks whether its address has changed.
const addressPoll = 3 * time.Second

// watchAddress keeps the node's own address true when the host changes networks. QUIC moves the
// links that this node dialled by itself; the others fail, and the overlay dials them again.
func (t *Transport) watchAddress() {
	for pause(t.ctx.Done(), addressPoll) {
		t.self.refresh()
		t.tellAddress()
	}
}

// tellAddress gives every linked peer this node's address, if that has changed.
func (t *Transport) tellAddress() {
	if !t.self.takeChange() {
		return
	}
	for _, l := range t.allLinks() {
		l.sendHello()
	}
}
