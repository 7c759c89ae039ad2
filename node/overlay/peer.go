package overlay

import (
	"slices"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// peer is another player. It is either linked, and has a session, or only a hint.
type peer struct {
	// motion held at the local time at. It is hearsay until the session is placed.
	motion geom.Motion
	at     time.Duration
	// heard is when anybody is last known to have heard from the player itself.
	heard time.Duration
	// pos and dist are as predicted at the last step.
	pos   geom.Point
	dist  float64
	key   uint64
	reach uint8
	// located is set once motion holds anything, hearsay or not.
	located bool
	// forgotten is set when the peer has left the table, for those who still point to it.
	forgotten bool

	session
	hint

	id wire.ID
	// source is the peer that reported addr.
	addr   wire.Addr
	source wire.ID
	charge dialCharge
}

// session is what lasts from the first link to a peer until the last one ends.
type session struct {
	// conn is the link in use; it is nil exactly when the peer is a hint.
	conn *Conn
	// placed is set once the peer itself has said where it is. Only then can it have roles.
	placed bool
	roles  wire.Roles
	// flags are those of its last update.
	flags wire.Flags
	// near says that it is in the buffered AoI, and not cut off by a crowd limit.
	near   bool
	inView bool
	// needed is the last time that either side had a use for the link.
	needed  time.Duration
	meeting meeting
	// parting is set while the peer is asked to close the link, and toldOfLeaving once it knows that this player leaves.
	parting, toldOfLeaving bool
	// alive is when the last packet came from the peer. While awaitsPacket, packets is how many had come before.
	alive        time.Duration
	awaitsPacket bool
	packets      uint64

	told  told
	asked time.Duration
	// offers wait for the next message to this peer.
	offers []*peer
	// notified is where the peer was when mutual notification last looked.
	notified    geom.Point
	wasNotified bool

	clock clock
	// rtt is the link's lowest round trip, and queueing how much longer than the quickest its last message took.
	rtt, queueing time.Duration
	// conns holds conn and any duplicates that are still read.
	conns []*Conn
	// carrier is the link that was last both in use and greeted.
	carrier      *Conn
	ours, theirs uint32
	greeted      bool
	since        time.Duration
	meta         map[string]string
	outbox       outbox
	inbox        inbox
	datagrams    datagrams
}

// wanted reports whether this player has a use for the link, whatever the peer has.
func (p *peer) wanted() bool { return p.inView || p.roles&^wire.RoleSoft != 0 }

// isNeighbor reports whether the application can list the peer, and send to it.
func (p *peer) isNeighbor() bool {
	return p.inView || p.outbox.backlog > 0 || p.roles != 0 && !p.parting
}

func (p *peer) motionAt(now time.Duration) geom.Motion { return p.motion.After(now - p.at) }

// table holds every peer. The slices give the map a fixed order, which keeps runs repeatable.
type table struct {
	peers map[wire.ID]*peer
	// linked is in order of linking.
	linked []*peer
	hints  []*peer
	serial uint16
}

// peerFor returns the entry for id, which is a new, blank hint if there was none.
func (o *Overlay) peerFor(id wire.ID) *peer {
	p := o.peers[id]
	if p == nil {
		p = &peer{id: id, key: id.Key(), reach: wire.Unlimited, heard: o.now - hintLifetime}
		p.learned = o.now
		o.peers[id] = p
		o.hints = append(o.hints, p)
	}
	return p
}

func without(peers []*peer, p *peer) []*peer {
	if i := slices.Index(peers, p); i >= 0 {
		return slices.Delete(peers, i, i+1)
	}
	return peers
}

// allowance is a token bucket that starts full.
type allowance struct {
	spent float64
	at    time.Duration
}

// take spends one token of a bucket that holds burst and refills at rate a second.
func (a *allowance) take(now time.Duration, rate, burst float64) bool {
	a.spent, a.at = max(a.spent-seconds(now-a.at)*rate, 0), now
	if a.spent+1 > burst {
		return false
	}
	a.spent++
	return true
}
