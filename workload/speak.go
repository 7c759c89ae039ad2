package workload

import (
	"math/rand/v2"
	"time"

	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload/traffic"
)

// maxBacklog is how much a late player catches up on. One that was away longer, such as on a laptop that
// slept, starts afresh instead of flooding its neighbours.
const maxBacklog = 5 * time.Second

// flow is the schedule of one direction of a category.
type flow struct {
	generator *traffic.Generator
	due       time.Duration
	size      int
}

// newFlow starts part of the way through a gap, so that players who start together do not send together.
// A direction that the profile lacks is never due.
func newFlow(p *traffic.Profile, d traffic.Direction, rng *rand.Rand, now time.Duration) flow {
	generator, err := p.Generator(d, rng.Uint64())
	if err != nil {
		return flow{due: never}
	}
	gap, size := generator.Next()
	return flow{generator, now + 1 + time.Duration(rng.Float64()*float64(gap)), size}
}

// take returns the size of the next action, if one is due.
func (f *flow) take(now time.Duration) (size int, due bool) {
	if f.due > now {
		return 0, false
	}
	if now-f.due > maxBacklog {
		f.due = now
	}
	size = f.size
	var gap time.Duration
	gap, f.size = f.generator.Next()
	f.due += gap
	return size, true
}

// speak sends every action that is due.
func (a *actor) speak(now time.Duration, avatar Avatar) {
	for size, due := a.client.take(now); due; size, due = a.client.take(now) {
		a.act(size, 0, avatar)
	}
	for size, due := a.server.take(now); due; size, due = a.server.take(now) {
		a.act(size, fromHost, avatar)
	}
}

// act sends one action, in equal parts if it is too long for one message.
func (a *actor) act(size int, origin flags, avatar Avatar) {
	c := a.category()
	h, limit := header{flags: origin, tag: c.tag}, wire.MaxUnreliable
	if c.Reliable {
		h.flags, limit = origin|reliably, wire.MaxReliable
	}
	if a.walker != nil {
		h.place = a.walker.party.place
	}
	tally := a.tallies.of(a.repertoire.subject(h))
	tally.Actions++
	for parts := (size + limit - 1) / limit; parts > 0; parts-- {
		part, length := h, size/parts
		size -= length
		if parts > 1 {
			part.flags |= continued
		}
		a.sequences[h.stream()]++
		part.sequence = a.sequences[h.stream()]
		a.payload = part.appendPayload(a.payload[:0], length)
		tally.Messages++
		tally.Bytes += uint64(len(a.payload))
		if origin == fromHost {
			a.sendToMembers(avatar, c.Reliable, tally)
		} else {
			tally.countCopies(avatar.Broadcast(a.payload, c.Reliable))
		}
	}
}

func (a *actor) sendToMembers(avatar Avatar, reliable bool, tally *Tally) {
	for _, member := range a.audience.members() {
		if err := avatar.Send(member, a.payload, reliable); err != nil {
			tally.Refused++
		} else {
			tally.CopiesSent++
		}
	}
}
