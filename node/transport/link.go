package transport

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/quon/quon/node/wire"
)

// Link is a connection to one admitted peer. Its methods are safe for concurrent use and never block.
type Link struct {
	transport                 *Transport
	peer                      wire.ID
	dialed, trusted, observer bool
	first                     path
	current                   atomic.Pointer[path]
	out                       outbox
	probes                    atomic.Uint64
	datagramLimit             *rate.Limiter
	finished                  chan struct{} // closed when the path is gone

	mu        sync.Mutex
	greeted   bool    // the peer's hello has come
	claims    address // how the peer says that it is reached
	announced bool
	addr      wire.Addr      // made from claims and addrFor
	addrFor   netip.AddrPort // the remote endpoint when addr was made
	failure   error          // why this end gave up the link
}

func (t *Transport) newLink(peer wire.ID, p path) *Link {
	l := &Link{
		first:         p,
		transport:     t,
		peer:          peer,
		datagramLimit: rate.NewLimiter(datagramsPerSecond, datagramBurst),
		finished:      make(chan struct{}),
	}
	l.current.Store(&p)
	// The hello waits for whatever the handler sends from LinkUp, so that they share a packet.
	l.out.held, l.out.stream = true, &lane{mu: &l.out.mu, path: p}
	l.sendHello()
	return l
}

func (l *Link) path() path { return *l.current.Load() }

// Peer returns the identity that the other end proved.
func (l *Link) Peer() wire.ID { return l.peer }

// Dialed says whether this end opened the link.
func (l *Link) Dialed() bool { return l.dialed }

// Observer says whether the peer only watches the mesh.
func (l *Link) Observer() bool { return l.observer }

// Relayed says whether the link runs through a relay. It turns false if a hole is punched.
func (l *Link) Relayed() bool { return l.path().direct() == nil }

// Remote returns where the peer's packets come from. It is not valid for a relayed link.
func (l *Link) Remote() netip.AddrPort { return l.path().remote() }

// Quality returns the shortest round trip seen, and about how many packets this end has lost. A
// loss shows a little over one round trip after the packet was sent.
func (l *Link) Quality() (minRTT time.Duration, lostPackets uint64) {
	stats := l.path().stats()
	return stats.MinRTT, stats.PacketsLost + (l.probes.Load()+1)/2
}

// Received counts what has come from the peer, acknowledgements included. Only a change in it means anything.
func (l *Link) Received() uint64 { return l.path().stats().PacketsReceived }

// countProbe notes that QUIC has missed an acknowledgement from a peer. It then sends two probes, but
// leaves the packet out of its count of losses, and a lone lost datagram would go unnoticed.
func (t *Transport) countProbe(to netip.AddrPort) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for l := range t.links {
		if l.Remote() == to {
			l.probes.Add(1)
		}
	}
}

// Addr returns how third parties reach the peer. It may change; the caller must not change it.
func (l *Link) Addr() wire.Addr {
	remote := l.Remote()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.addr != nil && remote == l.addrFor {
		return l.addr
	}
	routes := address(nil).with(route{endpoint: remote})
	if l.announced {
		routes = slices.Clone(l.claims).with(route{endpoint: remote})
	}
	for _, r := range l.claims {
		if r.relayed() || realmOf(r.endpoint) != realmOf(remote) {
			routes = routes.with(r)
		}
	}
	l.addr, l.addrFor = slices.Clip(routes.append(nil)), remote
	return l.addr
}

// AppendShareable appends the part of a third party's address that this peer may be told, if any:
// no loopback address goes to another host, and no private one to the Internet.
func (l *Link) AppendShareable(dst []byte, a wire.Addr) []byte {
	var room [maxEndpoints + maxRelays]route
	return address(room[:0]).appendUsable(a, l.path().distance()).append(dst)
}

// takeHello learns from a hello that has passed checkHello.
func (l *Link) takeHello(h hello) {
	p := l.path()
	l.transport.self.observe(h.observed, p.remote(), l.trusted)
	if h.has(flagRelay) && p.direct() != nil {
		l.transport.noteRelay(l.peer, p, h, l.trusted)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.greeted, l.announced, l.addr = true, h.has(flagAnnounced), nil
	l.claims = address(nil).appendUsable(h.claims, p.distance())
}

// fail gives up the link without delivering what is queued.
func (l *Link) fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure == nil {
		l.failure = err
		go l.abort(codeFor(err))
	}
}

// abort ends the link's path, and the one that it may be moving from.
func (l *Link) abort(code closeCode) {
	l.first.abort(code)
	l.path().abort(code)
}
