package transport

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/quon/quon/node/transport/circuit"
	"github.com/quon/quon/node/wire"
)

const (
	// relayKeepAlive keeps a NAT's mapping open, and brings back the address that the relay sees.
	relayKeepAlive = 5 * time.Second
	relayTimeout   = 12 * time.Second
	// relayIdle ends a session that carries nothing, unless it is to the advertised relay.
	relayIdle = time.Minute
)

// relaySession is a connection to a relay, and a reservation there. It is admitted like a link, but
// the handler never sees it: its first stream carries only hellos, and libp2p has the others.
type relaySession struct {
	relay wire.ID
	ready chan struct{} // closed once the fields below are set
	err   error
	host  *circuit.Host
	path  path
}

// relaySession returns the session with a relay, and opens one if need be. The route's endpoint is
// hearsay, and serves only if this node has not met the relay itself.
func (t *Transport) relaySession(ctx context.Context, to route) (*relaySession, error) {
	relay, met := t.relays.find(to.relay)
	if !met {
		relay = knownRelay{id: to.relay, at: to.endpoint}
	}
	r := &t.relays
	r.mu.Lock()
	s := r.sessions[relay.id]
	if s == nil && (len(r.sessions) < maxRelaySessions || relay.trusted) && t.socket.reaches(relay.at.Addr()) {
		s = &relaySession{relay: relay.id, ready: make(chan struct{})}
		if !t.spawn(func() { t.runSession(s, relay) }) {
			r.mu.Unlock()
			return nil, ErrClosed
		}
		r.sessions[relay.id] = s
	}
	r.mu.Unlock()
	if s == nil {
		return nil, ErrNoAddress
	}
	select {
	case <-s.ready:
		return s, s.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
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

func (t *Transport) runSession(s *relaySession, relay knownRelay) {
	forget := func() {
		t.relays.mu.Lock()
		defer t.relays.mu.Unlock()
		delete(t.relays.sessions, s.relay)
	}
	if s.err = t.openRelaySession(s, relay); s.err != nil {
		forget()
		close(s.ready)
		return
	}
	close(s.ready)
	defer s.path.abort(codeDone)
	defer forget()
	usedAt, reservedAt := time.Now(), time.Now()
	for pause(s.path.gone(), relayKeepAlive) && t.exchangeHellos(s, relay) == nil {
		if s.host.Carries(s.relay) || t.self.ownRelay().relay == s.relay {
			usedAt = time.Now()
		}
		if time.Since(usedAt) > relayIdle {
			return
		}
		if time.Since(reservedAt) > circuit.RenewAfter {
			if reservedAt = time.Now(); s.host.Reserve(t.ctx, s.relay) != nil {
				return
			}
		}
	}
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
	if err == nil && t.self.observe(h.observed, s.path.remote(), relay.trusted) {
		t.tellAddress()
	}
	return err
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
	_, err := t.relaySession(t.ctx, route{relay, p.remote()})
	p.abort(codeFor(err))
}
