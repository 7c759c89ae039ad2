package overlay

import (
	"time"

	"github.com/quon/quon/geom"
)

// buffer is the paper's AoI buffer: the margin that lets a link open before its player is in the AoI.
// It follows the measured round trips, and how the player moves.
type buffer struct {
	*env
	avatar *avatar

	// rtt follows the slow links: it rises quickly and falls slowly.
	rtt time.Duration
	// lookahead is how long before a predicted meeting the link is opened.
	lookahead time.Duration
	// handshake is the time from a turn to a working link, in seconds.
	handshake float64
	// speed is the player's own at the last step.
	speed float64
	// turnRate runs from 0, for a player that holds its course, to 1 for one that turns every ErraticTurns.
	// Players of one game move alike, so it says how far any prediction can be trusted.
	turnRate float64
	turned   bool
}

// observe takes the round trip of a new link.
func (b *buffer) observe(rtt time.Duration) {
	if rtt = min(rtt, b.SlowestRTT); rtt > b.rtt {
		b.rtt += (rtt - b.rtt) / 4
	} else {
		b.rtt += (rtt - b.rtt) / 16
	}
	b.resize()
}

func (b *buffer) noteTurn() { b.turned = true }

// follow takes in how the player has moved since the last call.
func (b *buffer) follow() {
	b.turnRate *= 1 - float64(b.UpdateInterval)/float64(b.TurnMemory)
	if b.turned {
		b.turnRate = min(b.turnRate+float64(b.ErraticTurns)/float64(b.TurnMemory), 1)
	}
	b.turned = false
	b.speed = b.avatar.motion.Vel.Len()
	b.resize()
}

func (b *buffer) resize() {
	b.lookahead = time.Duration(float64(b.Lookahead+3*b.rtt) * (1 - b.turnRate/2))
	b.handshake = seconds(b.TurnReaction+2*b.rtt) * (1 + b.turnRate)
}

// pace is the speed to allow for.
func (b *buffer) pace() float64 { return max(b.speed, b.aoi*b.LeastSpeed) }

// radius is that of the AoI and the buffer together, between players of a speed.
func (b *buffer) radius(speed float64) float64 {
	return b.aoi + min(b.BufferSpeeds*max(speed, b.pace())*b.handshake, b.aoi)
}

// holds reports whether p is predicted to be in the buffered AoI within a time.
func (b *buffer) holds(p *peer, within time.Duration) bool {
	return meets(b.avatar.heading(), p.motionAt(b.now), within, b.radius(p.motion.Vel.Len()))
}

// meets reports whether two motions come within radius of each other in the given time.
func meets(a, b geom.Motion, within time.Duration, radius float64) bool {
	gap := b.Pos.Sub(a.Pos)
	closing := b.Vel.Sub(a.Vel)
	if along := -gap.Dot(closing); along > 0 {
		gap = gap.Add(closing.Scale(min(along/closing.Dot(closing), seconds(within))))
	}
	return gap.Dot(gap) <= radius*radius
}
