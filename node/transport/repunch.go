package transport

import (
	"bytes"
	"slices"
	"time"

	"go.uber.org/zap"
)

const (
	// punchPoll is how often a relayed link looks whether either end has a new address.
	punchPoll = time.Second
	// While neither has, the wait between tries doubles, since most such links can never be direct.
	minPunchWait = 4 * time.Second
	maxPunchWait = 256 * time.Second
	// The tries that a peer can ask for on one link.
	punchesPerSecond = 0.2
	punchBurst       = 6
)

// keepPunching tries for a direct path for as long as l is relayed on first. DCUtR makes the first try
// by itself, and lets only the end that accepted the circuit start one.
func (t *Transport) keepPunching(l *Link, first path) {
	p, relayed := first.(*relayedPath)
	if !relayed || !p.Inbound() {
		return
	}
	addresses := func() []byte { return slices.Concat(t.Addr(), l.Addr()) }
	t.spawn(func() {
		tried := addresses()
		triedAt := time.Now()
		wait := minPunchWait
		for pause(p.gone(), punchPoll) && l.Relayed() && t.ctx.Err() == nil {
			current := addresses()
			switch {
			case !bytes.Equal(current, tried):
				wait = minPunchWait
			case time.Since(triedAt) >= wait:
				wait = min(2*wait, maxPunchWait)
			default:
				continue
			}
			tried = current
			if err := p.Punch(); err != nil {
				t.config.Log.Debug("could not start to punch a hole", zap.Stringer("peer", l.Peer()), zap.Error(err))
			}
			triedAt = time.Now()
		}
	})
}
