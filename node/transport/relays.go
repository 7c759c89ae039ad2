package transport

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

const (
	maxKnownRelays   = 8
	maxRelaySessions = 16
)

// relays is what a node knows of relays. All of it stays empty in a mesh that has none.
type relays struct {
	mu        sync.Mutex
	host      *circuit.Host
	known     []knownRelay // those that the operator named come first
	spare     knownRelay   // the one that this node's own relay names, for when it is lost
	sessions  map[wire.ID]*relaySession
	paidFor   places        // the sessions, by payer
	reserving bool          // a relay has been needed, so keepReservation runs
	own       *relaySession // with the relay that this node advertises
	changed   chan struct{} // closed and replaced by change
}

// knownRelay is a relay that this node has met, or else has been told of.
type knownRelay struct {
	id      wire.ID
	at      netip.AddrPort // where this node reaches it
	shared  netip.AddrPort // where most others do
	payer   netip.Prefix   // the address of the peer that told of it, which may be its own
	trusted bool
	needed  bool // some peers can reach this node only through it
	lost    bool // the last session with it fell silent
}

func (k knownRelay) same(other knownRelay) bool { return k.id == other.id || k.at == other.at }

func countTrusted(known []knownRelay) (count int) {
	for count < len(known) && known[count].trusted {
		count++
	}
	return count
}

// change runs edit with the mutex held, and wakes those who await.
func (r *relays) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
	close(r.changed)
	r.changed = make(chan struct{})
}

// await waits for a condition, which it tests with the mutex held.
func (r *relays) await(ctx context.Context, met func() bool) error {
	for {
		r.mu.Lock()
		done := met()
		changed := r.changed
		r.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// circuits returns the libp2p host, and starts it on first use.
func (t *Transport) circuits() (_ *circuit.Host, err error) {
	r := &t.relays
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.ctx.Err() != nil {
		return nil, ErrClosed
	}
	if r.host == nil {
		config := circuit.Config{Key: t.config.Key, Enter: t.enterCircuit, Endpoints: t.punchEndpoints, Punch: t.punch}
		config.Accept = func(s *circuit.Stream) { t.spawn(func() { t.acceptRelayed(s) }) }
		if t.config.Relay {
			config.Answer = t.locateClient
		}
		r.host, err = circuit.New(config)
	}
	return r.host, err
}

func (r *relays) close() error {
	r.mu.Lock()
	host := r.host
	r.mu.Unlock()
	if host == nil {
		return nil
	}
	return host.Close()
}

// noteRelay learns of a relay from its hello, and reserves a place there if this node needs one.
func (t *Transport) noteRelay(id wire.ID, p path, h hello, trusted bool) {
	relay := knownRelay{id: id, at: p.remote(), shared: p.remote(), payer: payerOf(p), trusted: trusted}
	for _, r := range address(nil).appendUsable(h.claims, p.distance()) {
		if h.has(flagAnnounced) && !r.relayed() && scopeOf(r.endpoint) >= scopeOf(relay.shared) {
			relay.shared = r.endpoint
		}
	}
	// On the Internet a firewall may bar a node that has no NAT, so only the operator can vouch for it.
	relay.needed = !t.config.Relay && len(t.config.Announce) == 0 &&
		(scopeOf(relay.shared) == scopePublic || !t.self.isLocal(h.observed))

	r := &t.relays
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remember(relay)
	if relay.needed && !r.reserving {
		r.reserving = t.spawn(t.keepReservation)
	}
}

// remember lists a relay first among those that are trusted as much. The caller holds the mutex.
func (r *relays) remember(relay knownRelay) {
	if !relay.trusted && slices.ContainsFunc(r.known[:countTrusted(r.known)], relay.same) {
		return
	}
	r.known = slices.DeleteFunc(r.known, relay.same)
	place := 0
	if !relay.trusted {
		place = countTrusted(r.known)
	}
	r.known = slices.Insert(r.known, place, relay)
	r.known = r.known[:min(len(r.known), maxKnownRelays)]
}

// noteSpare takes the relay that another one names in its hello on p.
func (r *relays) noteSpare(p path, h hello) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, named := range address(nil).appendUsable(h.claims, p.distance()) {
		if named.relayed() {
			r.spare = knownRelay{id: named.relay, at: named.endpoint, shared: named.endpoint, payer: payerOf(p), needed: true}
		}
	}
}

// spareForClients returns the other relay that this one names to its clients, if it has met any.
func (r *relays) spareForClients() address {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.known) == 0 {
		return nil
	}
	return address{{r.known[0].id, r.known[0].shared}}
}

func (r *relays) find(id wire.ID) (knownRelay, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.known, func(k knownRelay) bool { return k.id == id }); i >= 0 {
		return r.known[i], true
	}
	return knownRelay{}, false
}

// pause waits for d, and returns false if done closes first.
func pause(done <-chan struct{}, d time.Duration) bool {
	select {
	case <-done:
		return false
	case <-time.After(d):
		return true
	}
}
