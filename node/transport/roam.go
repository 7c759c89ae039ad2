package transport

import "time"

// interfacePoll is how often a node on every interface looks whether the host's addresses changed.
const interfacePoll = 3 * time.Second

// watchInterfaces keeps the node's own address true when the host changes networks. QUIC moves the
// links that this node dialled by itself; the others fail, and the overlay dials them again.
func (t *Transport) watchInterfaces() {
	for pause(t.ctx.Done(), interfacePoll) {
		if t.self.refresh() {
			t.tellAddress()
		}
	}
}

// tellAddress gives every linked peer this node's new address.
func (t *Transport) tellAddress() {
	for _, l := range t.allLinks() {
		l.sendHello()
	}
}
