package transport

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

const (
	maxKnownRelays = 8
	// reserveWait is how long a join waits for its first reservation, so that it is answered sooner.
	reserveWait      = 1500 * time.Millisecond
	minReserveRetry  = time.Second
	maxReserveRetry  = 8 * time.Second
	maxRelaySessions = 16
)

// relays is what a node knows of relays. All of it stays empty in a mesh that has none.
type relays struct {
	mu       sync.Mutex
	host     *circuit.Host
	known    []knownRelay // those that the operator named come first
	sessions map[wire.ID]*relaySession
	reserved chan struct{} // made when a relay is first needed, and closed by the first reservation
}

// knownRelay is a relay that this node has been linked with.
type knownRelay struct {
	id      wire.ID
	at      netip.AddrPort // where this node reaches it
	shared  netip.AddrPort // where most others do
	trusted bool
	needed  bool // some peers can reach this node only through it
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
	relay := knownRelay{id: id, at: p.remote(), shared: p.remote(), trusted: trusted}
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
	same := func(k knownRelay) bool { return k.id == id || k.at == relay.at }
	if !trusted && slices.ContainsFunc(r.known, func(k knownRelay) bool { return same(k) && k.trusted }) {
		return
	}
	r.known = slices.DeleteFunc(r.known, same)
	place := slices.IndexFunc(r.known, func(k knownRelay) bool { return trusted || !k.trusted })
	if place < 0 {
		place = len(r.known)
	}
	r.known = slices.Insert(r.known, place, relay)
	r.known = r.known[:min(len(r.known), maxKnownRelays)]
	if relay.needed && r.reserved == nil {
		reserved := make(chan struct{})
		r.reserved = reserved
		t.spawn(func() { t.keepReservation(sync.OnceFunc(func() { close(reserved) })) })
	}
}

func (r *relays) find(id wire.ID) (knownRelay, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.known, func(k knownRelay) bool { return k.id == id }); i >= 0 {
		return r.known[i], true
	}
	return knownRelay{}, false
}

// awaitReservation waits a while for the first reservation, if one is being made, and says
// whether it has come.
func (r *relays) awaitReservation(ctx context.Context) bool {
	r.mu.Lock()
	reserved := r.reserved
	r.mu.Unlock()
	if reserved == nil {
		return false
	}
	select {
	case <-reserved:
		return true
	case <-ctx.Done():
	case <-time.After(reserveWait):
	}
	return false
}

// keepReservation keeps this node reachable through one relay, whatever becomes of its links.
func (t *Transport) keepReservation(reserved func()) {
	for retry := minReserveRetry; ; retry = min(2*retry, maxReserveRetry) {
		t.relays.mu.Lock()
		candidates := slices.Clone(t.relays.known)
		t.relays.mu.Unlock()
		for _, relay := range candidates {
			if relay.needed && t.stayAt(relay, reserved) {
				retry = minReserveRetry
				break
			}
		}
		if !pause(t.ctx.Done(), retry) {
			return
		}
	}
}

// stayAt advertises a relay for as long as its session lasts. It returns false if there was none.
func (t *Transport) stayAt(relay knownRelay, reserved func()) bool {
	session, err := t.relaySession(t.ctx, route{relay: relay.id})
	if mismatch, ok := errors.AsType[*IdentityError](err); ok && relay.trusted {
		t.relays.rename(relay.id, mismatch.Got) // it restarted without an identity file
	}
	if err != nil {
		t.config.Log.Debug("no reservation at a relay", zap.Stringer("relay", relay.at), zap.Error(err))
		return false
	}
	t.config.Log.Info("reachable through a relay", zap.Stringer("relay", relay.at))
	t.self.setRelay(route{relay.id, relay.shared})
	t.tellAddress()
	reserved()
	select {
	case <-session.path.gone():
		t.config.Log.Warn("lost the relay; trying again", zap.Stringer("relay", relay.at))
	case <-t.ctx.Done():
	}
	return true
}

func (r *relays) rename(from, to wire.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.known {
		if r.known[i].id == from {
			r.known[i].id = to
		}
	}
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
