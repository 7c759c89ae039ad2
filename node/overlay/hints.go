package overlay

import (
	"bytes"
	"slices"
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	// hintLifetime is how long after a player was last heard by anybody that hearsay of it counts.
	hintLifetime = 12 * time.Second

	maxHints = 2048
	// departureSlack allows for the error in an entry's age.
	departureSlack = 500 * time.Millisecond
)

// hint is the state of a peer with no link. Hearsay may start a dial, and nothing else.
type hint struct {
	// learned is when the hint last changed.
	learned time.Duration
	// departed is set when the player left, failed or did not answer, at the time heard. Only later news
	// of it, or its own call, brings it back.
	departed  bool
	dialing   bool
	failures  uint8
	notBefore time.Duration
	// awaited is set from when a join's answer names the peer until it is placed or given up.
	awaited bool
	// introduced is set while the peer counts as one of its source's introductions.
	introduced bool
	// refusal says how its world differed from this player's, in its last hello.
	refusal error
}

func (p *peer) setAddr(addr wire.Addr, source wire.ID) {
	p.addr = append(p.addr[:0], addr...)
	p.source = source
}

// promising reports whether a hint is worth a dial, given a reason.
func (o *Overlay) promising(p *peer) bool { return p.located && !p.departed && o.now >= p.notBefore }

// isDoubtful reports whether a hint comes from a peer whose introductions have failed lately.
func (o *Overlay) isDoubtful(p *peer) bool { return p.introduced && o.accounts.doubts(p.source, o.now) }

// confirmHint ends the hearsay on a peer that has spoken for itself.
func (o *Overlay) confirmHint(p *peer) {
	if p.introduced {
		o.accounts.of(p.source, o.now).introductions.refund()
	}
	p.hint = hint{}
}

// learn takes hearsay from a neighbour. It returns the peer, or nil if the news was not accepted.
func (o *Overlay) learn(from *peer, e *wire.Entry, latency time.Duration) *peer {
	heard := o.now - latency - e.Age
	if e.ID == o.config.ID || len(e.Addr) == 0 || !o.inWorld(e.Motion.Pos) || o.now-heard >= hintLifetime {
		return nil
	}
	p := o.peers[e.ID]
	switch {
	case p == nil:
	case p.conn != nil:
		return p
	case p.departed && heard <= p.heard+departureSlack:
		return nil
	case p.located && heard < p.heard:
		return p
	}
	readdressed := p != nil && !bytes.Equal(p.addr, e.Addr)
	if readdressed && o.accounts.doubts(from.id, o.now) {
		return nil
	}
	// A false address for a real player must not hold up the true one until its dial times out.
	rescue := readdressed && p.dialing && o.isDoubtful(p)
	if p == nil || p.departed || readdressed {
		burst := float64(introductionBurst)
		if o.in.Has(wire.HasAnswer) && o.isOwnJoin(o.in.Answer.Nonce) {
			burst += wire.MaxEntries
		}
		if len(o.hints) >= maxHints || !o.accounts.of(from.id, o.now).introductions.take(o.now, introductionRate, burst) {
			o.stats.Throttled++
			return nil
		}
		p = o.peerFor(e.ID)
		p.setAddr(e.Addr, from.id)
		p.introduced = true
	}
	if readdressed {
		p.notBefore = o.now
	}
	if rescue {
		o.dialAtSourcesCost(p)
	}
	p.motion, p.at, p.reach, p.heard = e.Motion, o.now-latency, e.Reach, heard
	p.located, p.departed, p.learned = true, false, o.now
	return p
}

func (o *Overlay) receiveOffers(from *peer, offers []wire.Entry, latency time.Duration) {
	for i := range offers {
		if p := o.learn(from, &offers[i], latency); p != nil && p.conn == nil {
			o.dialIfDue(p)
		}
	}
	// Far from any binding neighbour, as after a crash, each round of offers brings a closer one.
	o.bindings.stale = o.bindings.stale || o.asks
}

// reviewHints dials the players that are about to come near, and forgets old news.
func (o *Overlay) reviewHints() {
	o.hints = slices.DeleteFunc(o.hints, func(p *peer) bool {
		if p.dialing || o.now-p.heard < hintLifetime || o.now < p.notBefore {
			o.dialIfDue(p)
			return false
		}
		o.rememberHint(p)
		p.forgotten = true
		delete(o.peers, p.id)
		return true
	})
}
