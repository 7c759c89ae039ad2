package overlay

import (
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// tellOf has a stand-in share contacts.
func (in *standIn) tellOf(contacts ...wire.Entry) {
	in.say(wire.Message{Parts: wire.HasContacts, Contacts: contacts})
}

// addrOf returns the address that the position cache holds for a player, if any.
func (s *solo) addrOf(e wire.Entry) string {
	if i := slices.IndexFunc(s.contacts.all, func(c contact) bool { return c.id == e.ID }); i >= 0 {
		return string(s.contacts.all[i].addr)
	}
	return ""
}

func TestThePositionCacheHolds128Contacts(t *testing.T) {
	s, in := newHop(t)
	for range 10 {
		in.tellOf(s.strangers(40, east(400))...)
	}
	s.expect("contacts", len(s.contacts.all), 128)
}

func TestAFirstHopGivesAJoinerEightContacts(t *testing.T) {
	s, in := newHop(t)
	joiner := s.meet(east(20), wire.Arriving|wire.Seeking)
	in.tellOf(s.strangers(40, east(400))...)
	joiner.join()
	s.expectWithin("contacts, less itself", float64(len(joiner.take(wire.HasAck)[0].Contacts)), 7, 8)
}

func TestEachOfSixteenNeighboursWelcomesAJoinerWithSixteenContactsIfItsBudgetAllows(t *testing.T) {
	welcome := func(s *solo) float64 {
		s.meetMany(15, east(10), wire.WantsAoI)[0].tellOf(s.strangers(40, east(400))...)
		return float64(len(s.meet(east(20), wire.Arriving).got[0].Contacts))
	}
	s := newSolo(t, protocol.Config{})
	s.expectWithin("contacts, less itself", welcome(s), 15, 16)
	s = newSolo(t, protocol.Config{UploadBudget: 10000})
	s.expectWithin("contacts on a spent budget", welcome(s), 0, 1)
}

func TestAStandingPlayerPassesOnAContactEveryFewSeconds(t *testing.T) {
	s, in := newHop(t)
	in.tellOf(s.strangers(40, east(400))...)
	s.run(2 * time.Minute)
	s.expectWithin("contacts in two minutes", float64(len(in.take(wire.HasContacts))), 16, 24)
}

func TestAHopRemembersTheOriginOfASeek(t *testing.T) {
	s, from := newHop(t)
	s.meet(east(100), wire.WantsBinding)
	origin := s.stranger(east(300))
	from.say(wire.Message{Parts: wire.HasSeek, Seek: wire.Seek{Origin: origin}})
	if s.addrOf(origin) == "" {
		t.Error("it is no contact")
	}
}

func TestOlderNewsDoesNotReplaceAContact(t *testing.T) {
	s, in := newHop(t)
	e := s.stranger(east(400))
	in.tellOf(e)
	e.Addr = wire.Addr("where it was")
	e.Age = time.Minute
	in.tellOf(e)
	if addr := s.addrOf(e); addr != "somewhere" {
		t.Errorf("its address is %q", addr)
	}
}

func TestGossipDoesNotMakeAContactOfAPlayerThatHasJustLeft(t *testing.T) {
	s, in := newHop(t)
	gone := s.meet(east(20), wire.WantsAoI)
	gone.say(wire.Message{Parts: wire.HasBye, Bye: wire.ByeLeaving})
	in.tellOf(gone.entry)
	if s.addrOf(gone.entry) != "" {
		t.Error("it is a contact again")
	}
}
