package transport_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/memnet"
	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

// rogue is an admitted peer that speaks enough of the protocol to be kept, and then misbehaves. It
// acknowledges every join that it is handed, and passes none on.
type rogue struct {
	*transport.Transport
	ctx       context.Context
	started   time.Time
	stalls    bool // it never reads a stream
	swallowed atomic.Int64

	mu    sync.Mutex
	links map[wire.ID]*transport.Link
	// claim gives the position that it claims to a victim.
	claim func(victim wire.ID) geom.Point
}

func (r *rogue) Admit() bool { return true }

func (r *rogue) LinkUp(l *transport.Link) {
	r.mu.Lock()
	r.links[l.Peer()] = l
	r.mu.Unlock()
	r.send(l, wire.Message{Parts: wire.HasHello, Hello: wire.Hello{Session: 1, World: world, AoI: aoi}}, true)
}

func (r *rogue) LinkDown(l *transport.Link, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.links[l.Peer()] == l {
		delete(r.links, l.Peer())
	}
}

func (r *rogue) Message(l *transport.Link, msg []byte, reliable bool) {
	var m wire.Message
	if r.stalls && reliable {
		<-r.ctx.Done()
	} else if m.Parse(msg) == nil && m.Has(wire.HasSeek) {
		r.swallowed.Add(1)
		r.send(l, wire.Message{Parts: wire.HasAck, Ack: m.Seek.Nonce}, true)
	}
}

func (r *rogue) send(l *transport.Link, m wire.Message, reliable bool) {
	m.Parts |= wire.HasUpdate
	m.Update.State = standingAt(r.claim(l.Peer()))
	m.Update.Stamp = uint16(time.Since(r.started).Milliseconds())
	m.Update.Flags |= wire.WantsAoI | wire.WantsBinding
	l.Send(m.Append(nil, new(wire.Sizes)), reliable)
}

func standingAt(p geom.Point) wire.State {
	return wire.State{Motion: geom.Motion{Pos: p.Clamp(world)}, Reach: wire.Unlimited}
}

// haunt keeps a link to every victim, and calls misbehave on each at the given interval.
func (r *rogue) haunt(victims []transport.Target, every time.Duration, misbehave func(*transport.Link, *rand.Rand)) {
	rng := rand.New(rand.NewPCG(2, 0))
	for tick := time.Duration(0); ; tick += every {
		r.mu.Lock()
		links := maps.Clone(r.links)
		r.mu.Unlock()
		for _, victim := range victims {
			if l := links[victim.ID]; l != nil {
				misbehave(l, rng)
			} else if tick%time.Second == 0 {
				go func() { _, _ = r.Dial(r.ctx, victim, true) }()
			}
		}
		// Those who came by themselves are kept too.
		for id, l := range links {
			if tick%time.Second == 0 && !slices.ContainsFunc(victims, func(v transport.Target) bool { return v.ID == id }) {
				r.send(l, wire.Message{}, false)
			}
		}
		select {
		case <-r.ctx.Done():
			return
		case <-time.After(every):
		}
	}
}

func newRogue(t *testing.T, n *memnet.Network, addr string, stalls bool, claim func(wire.ID) geom.Point) *rogue {
	r := &rogue{ctx: t.Context(), started: time.Now(), stalls: stalls, claim: claim, links: map[wire.ID]*transport.Link{}}
	var err error
	if r.Transport, err = transport.Listen(transport.Config{Listen: "127.0.0.1:0", WrapConn: n.At(addr)}, r); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Kill)
	return r
}

func noise(rng *rand.Rand, size int) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return b
}
