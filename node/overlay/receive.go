package overlay

import (
	"time"

	"github.com/quon/quon/node/wire"
)

// Receive takes one message from a link. It reports the hop if the message held a valid update.
// Whatever is malformed is dropped and counted.
func (o *Overlay) Receive(now time.Duration, c *Conn, data []byte, reliable bool) (hop Hop, ok bool) {
	o.now = now
	p, m := c.peer, &o.in
	if p == nil {
		return hop, false
	}
	o.crowd.charge(ackCost)
	if m.Parse(data) != nil || (m.Has(wire.HasHello) && (c.helloReceived || !reliable)) {
		o.stats.Malformed++
		return hop, false
	}
	if m.Has(wire.HasHello) && !o.receiveHello(c, m.Hello) {
		return hop, false
	}
	if !c.helloReceived {
		return hop, false // a datagram overtook the hello; the next one replaces it
	}
	if c == p.conn && len(p.conns) > 1 && !m.Has(wire.HasHello) {
		o.closeDuplicates(p)
	}
	// A duplicate link may bring older metadata, and the peer repeats it on the one that is kept.
	if m.Has(wire.HasMeta) && c == p.conn {
		o.receiveMeta(p, m.Meta)
	}
	// A joiner that has yet to adopt the world has no position to give, and nothing else to say.
	if m.Has(wire.HasUpdate) {
		if ok = o.inWorld(m.Update.Motion.Pos); ok {
			hop = o.receiveUpdate(c, &m.Update, reliable)
			o.followView(p, m.Update.Meeting)
			o.receiveParts(p, hop.Latency, reliable)
		} else {
			o.stats.Malformed++
		}
	}
	if c.peer != nil {
		o.followConn(p)
		probed := ok && m.Update.Flags&wire.Probe != 0
		p.inbox.asked = p.inbox.asked || probed
		// A message that crossed a probe on the way answers it.
		o.reply(c, probed && p.told.at <= now-hop.Latency)
	}
	if o.join.left {
		o.advanceLeave()
	}
	return hop, ok
}

func (o *Overlay) receiveUpdate(c *Conn, u *wire.Update, reliable bool) Hop {
	p := c.peer
	rtt, _ := c.link.Quality()
	excess, newest := p.clock.observe(o.now, u.Stamp, reliable)
	hop := Hop{From: p.id, Latency: rtt/2 + excess, Apparent: time.Duration(stampOf(o.now)-u.Stamp) * time.Millisecond}
	p.heard = o.now
	p.alive = o.now
	p.rtt = rtt
	p.queueing = excess
	if !newest {
		return hop
	}
	at := o.now - hop.Latency
	moved := u.Motion.Vel != p.motion.Vel || u.Motion.Pos.Dist2(p.motionAt(at).Pos) > 1e-4
	first := !p.placed
	p.motion, p.at, p.reach, p.flags, p.located, p.placed = u.Motion, at, u.Reach, u.Flags, true, true
	switch {
	case first:
		if o.congestion.backlog == 0 && !o.congested() {
			o.timing.observe(rtt)
		}
		o.welcome(p)
	case p.inView && moved:
		o.driver.Event(o.event(Move, p))
	}
	return hop
}

// welcome gives a peer its roles as soon as it has said where it is.
func (o *Overlay) welcome(p *peer) {
	o.confirmHint(p)
	o.noteIsolation()
	o.classifyPeer(p, o.heading())
	p.near = p.near && !o.crowd.full()
	o.considerBinding(p)
	o.settleRole(p)
	o.noteLateArrival(p)
	o.rememberPeer(p)
	o.healing.forget(p.id)
	o.checkReady()
}

func (o *Overlay) receiveParts(p *peer, latency time.Duration, reliable bool) {
	m := &o.in
	if !o.join.left {
		o.receiveDiscovery(p, latency)
	}
	switch {
	case !m.Has(wire.HasGame):
	case reliable:
		o.receivePiece(p, &m.Game, latency)
	default:
		o.receiveUnreliable(p, &m.Game, latency)
	}
	if m.Has(wire.HasReceipt) && p.conn != nil {
		o.receiveReceipt(p, m.Receipt)
	}
	if m.Has(wire.HasBye) && p.conn != nil {
		o.receiveBye(p, m.Bye)
	}
}

func (o *Overlay) receiveDiscovery(p *peer, latency time.Duration) {
	m := &o.in
	o.screenAddresses(p)
	if m.Has(wire.HasOffers) {
		o.receiveOffers(p, m.Offers, latency)
	}
	if m.Has(wire.HasContacts) {
		o.receiveContacts(p, m.Contacts, latency)
	}
	if m.Has(wire.HasAnswer) {
		o.receiveAnswer(m.Answer, m.Offers)
	}
	if m.Has(wire.HasAck) {
		o.receiveAck(p, m.Ack)
	}
	if m.Has(wire.HasQuery) {
		o.receiveQuery(p, &m.Query)
	}
	if m.Has(wire.HasSeek) {
		o.receiveSeek(p, &m.Seek, latency)
	}
}

// screenAddresses drops what a peer had no business to name, such as a private address from the Internet.
// Passed on, it would look like this player's own word.
func (o *Overlay) screenAddresses(p *peer) {
	m := &o.in
	o.screened = o.screened[:0]
	screen := func(e *wire.Entry) {
		start := len(o.screened)
		o.screened = p.conn.link.AppendShareable(o.screened, e.Addr)
		e.Addr = o.screened[start:]
	}
	for _, list := range [...][]wire.Entry{m.Offers, m.Contacts} {
		for i := range list {
			screen(&list[i])
		}
	}
	if m.Has(wire.HasSeek) {
		screen(&m.Seek.Origin)
	}
}

// reply sends what cannot wait for the next step.
func (o *Overlay) reply(c *Conn, probed bool) {
	p := c.peer
	switch {
	case !c.helloSent:
		o.greet(c)
	case o.in.Has(wire.HasHello) && o.join.seed == p:
		o.seekThroughSeed()
	case probed || p.told.urgent:
		o.send(p, false)
	}
}
