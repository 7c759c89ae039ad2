package overlay

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// invent returns a player that does not exist, at an address that the test's network does not have.
func (m *mesh) invent(pos geom.Point) wire.Entry {
	e := wire.Entry{State: wire.State{Motion: geom.Motion{Pos: pos}, Reach: wire.Unlimited}, Addr: wire.Addr{255, 255}}
	binary.BigEndian.PutUint64(e.ID[:], m.rng.Uint64())
	return e
}

func TestOnePeersFalseReportsCauseNoMoreDialsThanItsAllowance(t *testing.T) {
	reports := map[string]func(m *mesh, near, far geom.Point) wire.Message{
		"offers": func(m *mesh, near, _ geom.Point) wire.Message {
			return wire.Message{Parts: wire.HasOffers, Offers: []wire.Entry{m.invent(near)}}
		},
		"seeks that end here": func(m *mesh, near, _ geom.Point) wire.Message {
			return wire.Message{Parts: wire.HasSeek, Seek: wire.Seek{Nonce: m.rng.Uint32(), Origin: m.invent(near)}}
		},
		"seeks toward false contacts": func(m *mesh, _, far geom.Point) wire.Message {
			seek := wire.Seek{Nonce: m.rng.Uint32(), Origin: m.invent(far)}
			return wire.Message{Parts: wire.HasContacts | wire.HasSeek, Contacts: []wire.Entry{m.invent(far)}, Seek: seek}
		},
	}
	// Each says how the peer ends a link after 2 s, and for how long it then stays away.
	visits := map[string]struct {
		end  func(liar, victim *player)
		away time.Duration
	}{
		"on one link":     {},
		"linking anew":    {end: func(liar, victim *player) { liar.sessions.end(liar.table.peers[victim.id()], protocol.Unused) }},
		"saying goodbye":  {end: sayGoodbye},
		"until forgotten": {end: sayGoodbye, away: defaults.HintLifetime + time.Second},
	}
	for name, report := range reports {
		for how, visit := range visits {
			t.Run(name+" "+how, func(t *testing.T) {
				m := newMesh(t, Adaptive)
				victim, liar := m.add(100, 100), m.add(110, 100)
				liar.env.config.Joins = false // so that it comes back only when the test says
				for m.now < time.Minute {
					for range 40 {
						for i := 0; i < 4 && liar.Linked(victim.id()); i++ {
							liar.forge(victim, report(m, victim.avatar.here(), geom.Point{X: 500 + 400*m.rng.Float64(), Y: 800}))
						}
						m.run(50 * time.Millisecond)
					}
					if visit.end != nil {
						visit.end(liar, victim)
						liar.down = true
						m.run(visit.away + 2*oneWay)
						liar.down = false
						liar.connect(victim, func() {})
						m.run(6 * oneWay)
					}
				}
				dials := 0
				for _, id := range victim.dialled {
					if id != liar.id() {
						dials++
					}
				}
				if most := introductionBurst + int(seconds(m.now)*introductionRate); dials > most || dials < introductionBurst {
					t.Errorf("%d dials to players that do not exist, with an allowance of %d", dials, most)
				}
			})
		}
	}
}

func sayGoodbye(from, to *player) {
	from.forge(to, wire.Message{Parts: wire.HasBye, Bye: wire.ByeLeaving})
	from.sessions.end(from.table.peers[to.id()], protocol.Unused)
}

func TestAPeerThatHasSpentItsAllowanceHoldsUpNobodyElses(t *testing.T) {
	m := newMesh(t, Adaptive)
	victim, liar, honest := m.add(100, 100), m.add(110, 100), m.add(100, 110)
	for range 2 * introductionBurst {
		liar.forge(victim, wire.Message{Parts: wire.HasSeek, Seek: wire.Seek{Nonce: m.rng.Uint32(), Origin: m.invent(victim.avatar.here())}})
	}
	m.run(2 * oneWay)
	before := len(victim.dialled)
	for range 10 {
		honest.forge(victim, wire.Message{Parts: wire.HasSeek, Seek: wire.Seek{Nonce: m.rng.Uint32(), Origin: m.invent(victim.avatar.here())}})
	}
	m.run(2 * oneWay)
	if dials := len(victim.dialled) - before; before < introductionBurst || dials != 10 {
		t.Errorf("%d dials for the one, and then %d of 10 for the other", before, dials)
	}
}

func TestDialsThatAreAnsweredCostNothing(t *testing.T) {
	m := newMesh(t, Adaptive)
	for range 2 * introductionBurst {
		m.start(protocol.Config{Position: &geom.Point{X: 500 + m.rng.Float64(), Y: 500}})
	}
	m.run(6 * time.Second)
	late := m.add(510, 500)
	m.run(2 * time.Second)
	if dials := len(late.dialled); dials < 2*introductionBurst-10 {
		t.Errorf("the answer to a join named %d players, and %d were dialled", 2*introductionBurst, dials)
	}
}

func TestOnlyAccountsInDebtAreKept(t *testing.T) {
	all := accounts{env: &env{Params: &defaults}, byKey: map[uint64]*account{}}
	debtor := wire.ID{255, 255, 255}
	for i := range 1000 {
		now := time.Duration(i) * time.Second
		all.now = now
		all.of(wire.ID{byte(i), byte(i >> 8)}).dials.take(now, introductionRate, introductionBurst)
		for all.of(debtor).dials.take(now, introductionRate, introductionBurst) {
		}
	}
	if spent := all.byKey[debtor.Key()].dials.spent; len(all.byKey) > 20 || spent < introductionBurst-1 {
		t.Errorf("%d accounts are kept, and the debtor has spent %v", len(all.byKey), spent)
	}
}
