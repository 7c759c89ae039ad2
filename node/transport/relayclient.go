package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

const (
	// relayKeepAlive keeps a NAT's mapping open, and brings back the address that the relay sees. With
	// relayOverdue, it shows a dead relay before the overlay dials again the neighbours behind it.
	relayKeepAlive = 2 * time.Second
	// relayOverdue is the wait for an answer, on top of two round trips, before another relay is sought.
	relayOverdue = time.Second
	relayTimeout = 12 * time.Second
	// relayIdle ends a session that carries nothing, unless it is to the advertised relay.
	relayIdle = time.Minute
)

type sessionState int

const (
	opening sessionState = iota
	answering
	silent // an answer is overdue; the circuits are kept, since it may still come
	ended
)

// relaySession is a connection to a relay, and a reservation there. It is admitted like a link, but
// the handler never sees it: its first stream carries only hellos, and libp2p has the others.
type relaySession struct {
	relay wire.ID
	at    netip.AddrPort
	state sessionState  // under the mutex of relays
	ready chan struct{} // closed once the fields below are set
	err   error
	host  *circuit.Host
	path  path
}

// sessionFor returns the session with the relay of a route, and starts to open one if need be. The
// route is on the word of payer, and serves only if this node does not know better.
func (t *Transport) sessionFor(to route, payer netip.Prefix) (*relaySession, error) {
	if relay, met := t.relays.find(to.relay); met {
		return t.startSession(relay)
	}
	if s := t.relays.findSessions(func(s *relaySession) bool { return s.at == to.endpoint && s.state == answering }); len(s) > 0 {
		return s[0], nil // the route may name an identity that the relay had before it restarted
	}
	return t.startSession(knownRelay{id: to.relay, at: to.endpoint, payer: payer})
}

// startSession returns the session with a relay, and starts to open one if need be. Each takes one of
// its payer's share of sessions, which bounds the dials that go unanswered too.
func (t *Transport) startSession(relay knownRelay) (*relaySession, error) {
	r := &t.relays
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sessions[relay.id]; s != nil {
		return s, nil
	}
	affordable := relay.trusted || withinShare(r.paidFor.bySite[relay.payer], maxRelaySessions-r.paidFor.total)
	if !affordable || !t.socket.reaches(relay.at.Addr()) {
		return nil, ErrNoAddress
	}
	s := &relaySession{relay: relay.id, at: relay.at, ready: make(chan struct{})}
	if relay.lost {
		s.state = silent
	}
	if !t.spawn(func() { t.runSession(s, relay) }) {
		return nil, ErrClosed
	}
	r.sessions[relay.id] = s
	r.paidFor.add(relay.payer, 1)
	return s, nil
}

func (r *relays) findSessions(test func(*relaySession) bool) (found []*relaySession) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.sessions {
		if test(s) {
			found = append(found, s)
		}
	}
	return found
}

// openSession returns the session with a relay, or nil if none is open.
func (r *relays) openSession(relay wire.ID) *relaySession {
	r.mu.Lock()
	s := r.sessions[relay]
	r.mu.Unlock()
	if s == nil {
		return nil
	}
	if <-s.ready; s.err != nil {
		return nil
	}
	return s
}

// setState also notes whether the relay is lost. The caller holds the mutex.
func (r *relays) setState(s *relaySession, state sessionState) {
	s.state = state
	for i := range r.known {
		if r.known[i].id == s.relay {
			r.known[i].lost = state != answering
		}
	}
}

// expectAnswer runs one exchange with a relay, which counts as silent if that takes more than patience.
func (r *relays) expectAnswer(s *relaySession, patience time.Duration, exchange func() error) error {
	over := false
	overdue := time.AfterFunc(patience, func() {
		r.change(func() {
			if !over {
				r.setState(s, silent)
			}
		})
	})
	defer overdue.Stop()
	err := exchange()
	r.change(func() {
		over = true
		if err == nil {
			r.setState(s, answering)
		}
	})
	return err
}

func (t *Transport) runSession(s *relaySession, relay knownRelay) {
	r := &t.relays
	err := r.expectAnswer(s, relayOverdue, func() error {
		defer close(s.ready)
		s.err = t.openRelaySession(s, relay)
		return s.err
	})
	if err == nil {
		defer s.path.abort(codeDone)
		err = t.keepSession(s, relay)
	}
	r.change(func() {
		s.state = ended
		if err != nil {
			r.setState(s, ended)
		}
		delete(r.sessions, s.relay)
		r.paidFor.add(relay.payer, -1)
	})
}

// keepSession returns nil once the session is idle, or else why it failed.
func (t *Transport) keepSession(s *relaySession, relay knownRelay) error {
	usedAt := time.Now()
	reservedAt := usedAt
	for pause(s.path.gone(), relayKeepAlive) {
		patience := relayOverdue + 2*s.path.stats().SmoothedRTT
		if err := t.relays.expectAnswer(s, patience, func() error { return t.exchangeHellos(s, relay) }); err != nil {
			return err
		}
		if s.host.Carries(s.relay) || t.self.ownRelay().relay == s.relay {
			usedAt = time.Now()
		}
		if time.Since(usedAt) > relayIdle {
			return nil
		}
		if time.Since(reservedAt) > circuit.RenewAfter {
			reservedAt = time.Now()
			if err := s.host.Reserve(t.ctx, s.relay); err != nil {
				return err
			}
		}
	}
	return net.ErrClosed
}

func (t *Transport) openRelaySession(s *relaySession, relay knownRelay) (err error) {
	ctx, cancel := context.WithTimeout(t.ctx, handshakeTimeout)
	defer cancel()
	config := quicConfig(circuit.MaxStreams)
	config.MaxIdleTimeout = relayTimeout
	o, err := t.dialDirect(ctx, relay.id, relay.at, relay.trusted, config)
	if err != nil {
		return err
	}
	s.path = o.path
	stop := context.AfterFunc(ctx, func() { s.path.abort(codeFailed) })
	if s.host, err = t.circuits(); err == nil {
		err = t.exchangeHellos(s, relay)
	}
	if err == nil {
		err = s.host.Attach(s.relay, s.path.direct())
	}
	if err == nil {
		err = s.host.Reserve(ctx, s.relay)
	}
	if !stop() || err != nil {
		s.path.abort(codeFailed)
		return errors.Join(err, ctx.Err())
	}
	return nil
}

func (t *Transport) exchangeHellos(s *relaySession, relay knownRelay) error {
	if err := t.greet(opened{s.relay, s.path}, flagCircuits); err != nil {
		return err
	}
	// Not t.ctx: links that are closing in good order still need the session.
	h, err := t.awaitHello(context.Background(), s.relay, s.path)
	if err != nil {
		return err
	}
	// Only one relay is believed, since behind some NATs each sees another port.
	own := t.self.ownRelay()
	isOwn := own.relay == s.relay
	t.self.observe(h.observed, s.path.remote(), isOwn || relay.trusted && !own.relayed())
	t.tellAddress()
	if isOwn {
		t.relays.noteSpare(s.path, h)
	}
	return nil
}

// locate returns how far away another client of the relay may be. If summon is given, the relay first
// asks the peer at that address to become a client.
func (s *relaySession) locate(ctx context.Context, peer wire.ID, summon address) (scope, error) {
	if s.path.distance() == scopePublic && summon == nil {
		return scopePublic, nil
	}
	answer, err := s.host.Ask(ctx, s.relay, summon.append(peer[:]))
	if err != nil || len(answer) != 1 || scope(answer[0]) == scopeNone {
		return scopeNone, fmt.Errorf("it cannot reach %s", peer)
	}
	// Never scopeHost: a published port makes a relay on another network look like one on loopback.
	return min(max(scope(answer[0]), s.path.distance(), scopePrivate), scopePublic), nil
}

// answerSummons reserves a place at the relay that opened p, and ends p in good order to say so.
func (t *Transport) answerSummons(relay wire.ID, p path) {
	s, err := t.sessionFor(route{relay, p.remote()}, payerOf(p))
	if err == nil {
		<-s.ready
		err = s.err
	}
	p.abort(codeFor(err))
}
