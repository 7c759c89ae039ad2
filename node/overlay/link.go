package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

const maxDuplicates = 4

// Conn is the overlay's handle on a Link.
type Conn struct {
	overlay *Overlay
	link    Link
	// peer is nil once the overlay is done with the link.
	peer *peer
	// serial is the dialler's number for the link, once its hello is known.
	serial                   uint16
	helloSent, helloReceived bool
}

// LinkUp takes in a new link, whichever end dialled it.
func (o *Overlay) LinkUp(now time.Duration, link Link) *Conn {
	o.now = now
	o.serial++
	c := &Conn{overlay: o, link: link, serial: o.serial}
	if !link.Dialed() {
		o.crowd.charge(handshakeCost)
	}
	if link.Peer() == o.config.ID || o.join.left {
		link.Close()
		return c
	}
	p := o.peerFor(link.Peer())
	if len(p.conns) == maxDuplicates {
		link.Close()
		return c
	}
	c.peer = p
	if p.conn == nil {
		o.openSession(p, c)
	}
	p.conns = append(p.conns, c)
	// The other end answers a hello rather than crossing it, so that its first message can already be useful.
	if link.Dialed() {
		o.greet(c)
	}
	return c
}

// LinkDown takes the end of a link that the other side or the transport closed.
func (o *Overlay) LinkDown(now time.Duration, c *Conn) {
	o.now = now
	p := c.peer
	if p == nil {
		return
	}
	o.closeConn(c)
	if len(p.conns) > 0 {
		o.chooseConn(p)
		o.followConn(p)
		return
	}
	wasPlaced := p.placed
	o.closeSession(p)
	if wasPlaced {
		p.notBefore = now + o.about(redialPause)
	} else {
		o.giveUpDial(p)
	}
}

// Linked reports whether there is a link to a player, so that a driver need not dial it.
func (o *Overlay) Linked(id wire.ID) bool {
	p := o.peers[id]
	return p != nil && p.conn != nil
}

func (o *Overlay) openSession(p *peer, c *Conn) {
	o.endDial(p)
	o.hints, o.linked = without(o.hints, p), append(o.linked, p)
	p.session = session{conn: c, ours: o.rng.Uint32(), since: o.now, alive: o.now, needed: o.now, asked: o.now - askOthersEvery}
	p.heard = o.now
	p.near = p.located && o.inBuffer(p, o.timing.lookahead, 0)
	o.stats.Links++
}

// closeSession ends every link to a peer, and keeps what is known of it as a hint.
func (o *Overlay) closeSession(p *peer) {
	p.addr, p.source = append(p.addr[:0], p.conn.link.Addr()...), p.id
	for len(p.conns) > 0 {
		o.closeConn(p.conns[0])
	}
	o.stats.Undelivered += uint64(o.abandon(p))
	if p.inView {
		o.toggleView(p)
	}
	o.unbind(p)
	p.session = session{}
	p.learned = o.now
	o.linked, o.hints = without(o.linked, p), append(o.hints, p)
}

// dropSession is closeSession without a wait for what the links still hold.
func (o *Overlay) dropSession(p *peer) {
	p.abortLinks()
	o.closeSession(p)
}

func (p *peer) abortLinks() {
	for _, c := range p.conns {
		c.link.Abort()
	}
}

func (o *Overlay) closeConn(c *Conn) {
	p := c.peer
	p.conns = slices.DeleteFunc(p.conns, func(other *Conn) bool { return other == c })
	c.peer = nil
	c.link.Close()
}

// greet sends the first message on a link, with whatever was waiting for it.
func (o *Overlay) greet(c *Conn) {
	p := c.peer
	if c == p.conn {
		o.resumeRoutes(p)
	}
	if !c.helloSent {
		o.sendOn(c, true)
	}
}

// addHello opens a link's first message.
func (o *Overlay) addHello(c *Conn) {
	c.helloSent = true
	o.out.Parts |= wire.HasHello
	o.out.Hello = wire.Hello{Session: c.peer.ours, Serial: c.serial, World: o.world, AoI: o.aoi}
	if len(o.meta) > 0 {
		o.out.Parts |= wire.HasMeta
		o.out.Meta = o.meta
	}
}

// receiveHello reports whether the link is kept.
func (o *Overlay) receiveHello(c *Conn, hello wire.Hello) bool {
	p := c.peer
	if !o.agreeOnWorld(c, hello) {
		if !c.helloSent {
			o.sendOn(c, true) // so that the other side can say what differs
		}
		o.LinkDown(o.now, c)
		return false
	}
	if p.greeted && p.theirs != hello.Session {
		o.restartSession(p, c)
	}
	p.greeted, p.theirs, c.helloReceived = true, hello.Session, true
	if !c.link.Dialed() {
		c.serial = hello.Serial
	} else {
		o.refundDial(p)
	}
	o.chooseConn(p)
	return true
}

// restartSession serves a peer that restarted, or gave this player up, while its old link still looked alive.
func (o *Overlay) restartSession(p *peer, c *Conn) {
	ours := p.ours
	p.conns = slices.DeleteFunc(p.conns, func(other *Conn) bool { return other == c })
	o.closeSession(p)
	o.openSession(p, c)
	p.conns = append(p.conns, c)
	if c.helloSent {
		p.ours = ours // the peer knows the session by that number already
	}
}

// chooseConn picks the same link as the other end will: one that the lower ID dialled, then the oldest.
func (o *Overlay) chooseConn(p *peer) {
	lower := o.config.ID.Compare(p.id) < 0
	better := func(a, b *Conn) bool {
		switch {
		case a.helloReceived != b.helloReceived:
			return a.helloReceived
		case a.link.Dialed() != b.link.Dialed():
			return a.link.Dialed() == lower
		}
		return int16(a.serial-b.serial) < 0
	}
	p.conn = p.conns[0]
	for _, c := range p.conns[1:] {
		if better(c, p.conn) {
			p.conn = c
		}
	}
}

// followConn repeats, on the link that the session has moved to, whatever the one before may not deliver.
func (o *Overlay) followConn(p *peer) {
	if p.conn == p.carrier || !p.conn.helloReceived {
		return
	}
	moved := p.carrier != nil
	p.carrier = p.conn
	if moved {
		o.sendMeta(p)
		o.resend(p)
	}
}

// closeDuplicates is for when the peer has been seen to use the same link as this player.
func (o *Overlay) closeDuplicates(p *peer) {
	for _, c := range slices.Backward(p.conns) {
		if c != p.conn && c.helloReceived {
			o.closeConn(c)
		}
	}
}
