package workload

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/quon/quon/geom"
)

func someJournal() *Journal {
	pvp := Category{"pvp", 150 * time.Millisecond, true}
	return &Journal{
		From: unixNow, To: unixNow + time.Second,
		Moves: []Move{{unixNow + time.Millisecond, geom.Motion{Pos: geom.Point{X: 1.5, Y: 900}, Vel: geom.Point{X: -5}}}},
		Sends: []Send{
			{At: unixNow, Number: 7, Category: pvp, Bytes: 35, Copies: 20},
			{At: unixNow + time.Second, Number: 1 << 16, Category: Category{Name: "hldm/server"}, Match: &Match{3, [][32]byte{{1}, {2}}}},
			{At: unixNow + time.Second, Number: 8, Category: pvp},
		},
		Copies: []Copy{{[32]byte{2}, 9, 80 * time.Millisecond, time.Millisecond}, {From: [32]byte{3}}},
	}
}

func TestAJournalSurvivesTheWireOnlyWhole(t *testing.T) {
	encoded := someJournal().Encode()
	if got, err := ParseJournal(encoded); err != nil || !reflect.DeepEqual(got, someJournal()) {
		t.Errorf("got %+v, %v", got, err)
	}
	for length := range encoded {
		if _, err := ParseJournal(encoded[:length]); err == nil {
			t.Errorf("accepted the first %d of %d bytes", length, len(encoded))
		}
	}
}

func TestAJournalThatNoBotWritesIsRefused(t *testing.T) {
	for name, spoil := range map[string]func(*Journal){
		"a name that drives a terminal": func(j *Journal) { j.Sends[0].Category.Name = "\x1b[2J" },
		"a send after the end":          func(j *Journal) { j.Sends[2].At += time.Second },
		"an impossible speed":           func(j *Journal) { j.Moves[0].Vel.Y = 1e4 },
		"more members than seats":       func(j *Journal) { j.Sends[1].Match.Seats = 1 },
		"a day's span":                  func(j *Journal) { j.To += 24 * time.Hour },
	} {
		j := someJournal()
		spoil(j)
		if _, err := ParseJournal(j.Encode()); err == nil {
			t.Errorf("accepted %s", name)
		}
	}
}

func TestAPlayerKeepsAJournalOnlyWhileItIsTaken(t *testing.T) {
	p := newTestFactory(t, testSpec("quake3")).Player(0, 1, 0)
	if err := p.Host(0, maxSeats+1); err != nil {
		t.Fatal(err)
	}
	r := new(recorder).play(p, time.Second)
	if j := p.TakeJournal(r.now); j != nil {
		t.Errorf("nobody asked for %+v", j)
	}
	r = (&recorder{now: r.now}).play(p, time.Second)
	j, err := ParseJournal(p.TakeJournal(r.now).Encode())
	if err != nil || len(j.Moves) != len(r.moves) || len(j.Sends) <= len(r.sent) {
		t.Errorf("after %d moves and %d broadcasts: %+v, %v", len(r.moves), len(r.sent), j, err)
	}
	if p.DropJournal(); p.TakeJournal(r.now) != nil {
		t.Error("a journal that was dropped is still kept")
	}
}

func FuzzJournal(f *testing.F) {
	f.Add(someJournal().Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		j, err := ParseJournal(data)
		if err != nil {
			return
		}
		encoded := j.Encode()
		if again, err := ParseJournal(encoded); err != nil || !bytes.Equal(again.Encode(), encoded) {
			t.Errorf("%+v came back as %+v, %v", j, again, err)
		}
	})
}
