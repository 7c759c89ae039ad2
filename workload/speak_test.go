package workload

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/traffic/series"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload/traffic"
)

func writeProfile(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "game.yaml")
	if err := os.WriteFile(path, []byte("version: 1\nname: game\ndeadline: 100ms\n"+body), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestActionsHaveTheSizesAndGapsOfTheProfile(t *testing.T) {
	for _, name := range []string{"trading", "pvp", "hl2cs"} {
		factory := newTestFactory(t, testSpec(name))
		profile := factory.profiles.profile
		model, err := profile.Model(traffic.Client)
		if err != nil {
			t.Fatal(err)
		}
		r := new(recorder).play(factory.Player(0, 1, 0), 10_000*time.Duration(model.MeanGap()*1e6))
		var sizes, gaps []float64
		for i, m := range r.sent[1:] {
			sizes, gaps = append(sizes, float64(len(m.data))), append(gaps, float64(m.at-r.sent[i].at)/1e6)
			if m.reliable != profile.Reliable || utf8.Valid(m.data) {
				t.Fatalf("%s sent %+v", name, m)
			}
		}
		if size, gap := series.KS(sizes, model.SizeCDF, 0), series.KS(gaps, model.GapCDF, 1e-6); size > 0.05 || gap > 0.02 {
			t.Errorf("%s: KS is %.3f for sizes and %.3f for gaps", name, size, gap)
		}
	}
}

func TestLateCallsDoNotShiftTheSchedule(t *testing.T) {
	factory := newTestFactory(t, testSpec("quake3"))
	punctual := new(recorder).play(factory.Player(0, 1, 0), 10*time.Second)
	p, late := factory.Player(0, 1, 0), new(recorder)
	for ; late.now < 9*time.Second; late.now += 700 * time.Millisecond {
		if _, err := p.Advance(late.now, late); err != nil {
			t.Fatal(err)
		}
	}
	late.play(p, 10*time.Second-late.now)
	if len(late.sent) != len(punctual.sent) || late.sent[len(late.sent)-1].at != punctual.sent[len(late.sent)-1].at {
		t.Errorf("called late, the player sent %d messages; called on time, %d", len(late.sent), len(punctual.sent))
	}
}

func TestPlayerThatSleptDoesNotFlood(t *testing.T) {
	p, r := newTestFactory(t, testSpec("quake3")).Player(0, 1, 0), &recorder{now: unixNow}
	if next, err := p.Advance(r.now, r); err != nil || next <= r.now || len(r.sent) > 2 || len(r.moves) != 1 {
		t.Errorf("sent %d messages and %d moves, and is next due in %v", len(r.sent), len(r.moves), next-r.now)
	}
}

func TestActionsAreSplitOrPaddedOnlyWhenTheyMustBe(t *testing.T) {
	for body, want := range map[string][]int{
		"reliable: false\nclient: {size_bytes: 1, gap_ms: 50}":    {shortHeader},
		"reliable: false\nclient: {size_bytes: 1100, gap_ms: 50}": {wire.MaxUnreliable},
		"reliable: false\nclient: {size_bytes: 1101, gap_ms: 50}": {550, 551},
		"reliable: false\nclient: {size_bytes: 3299, gap_ms: 50}": {1099, 1100, 1100},
		"reliable: true\nclient: {size_bytes: 65000, gap_ms: 50}": {65000},
	} {
		p := newTestFactory(t, testSpec(writeProfile(t, body))).Player(0, 1, 0)
		r := new(recorder).play(p, time.Second)
		for i, m := range r.sent {
			part, ok := ParsePart(m.data)
			if at := i % len(want); !ok || len(m.data) != want[at] || part.Continued != (at < len(want)-1) {
				t.Fatalf("%q: message %d has %d B and is %+v", body, i, len(m.data), part)
			}
		}
		if got := p.TakeTallies()["game"]; got.Actions != 20 || got.Messages != uint64(20*len(want)) || got.CopiesSent != got.Messages {
			t.Errorf("%q: %+v", body, got.Counts)
		}
	}
}

func TestHostServesThoseLongestInView(t *testing.T) {
	p, r := newTestFactory(t, testSpec("hldm")).Player(0, 1, 0), new(recorder)
	if err := p.Host(0, 3); err != nil {
		t.Fatal(err)
	}
	served := func() (members []byte) {
		r.sent = nil
		for _, m := range r.play(p, time.Second).sent {
			if part, _ := ParsePart(m.data); part.FromHost {
				members = append(members, m.to[0])
			}
		}
		slices.Sort(members)
		return slices.Compact(members)
	}
	for _, id := range []byte{7, 3, 9, 1} {
		p.Enter([32]byte{id})
	}
	first := served()
	p.Leave([32]byte{7})
	if second := served(); !bytes.Equal(first, []byte{3, 7}) || !bytes.Equal(second, []byte{3, 9}) {
		t.Errorf("served %v, and after 7 left %v", first, second)
	}
	if p.Host(0, 1) == nil || newTestFactory(t, testSpec(NoTraffic)).Player(0, 1, 0).Host(0, 4) == nil {
		t.Error("hosted a match of one, or one with no traffic")
	}
}

func TestEveryMatchOfACastHasOneHost(t *testing.T) {
	spec := testSpec("hldm")
	spec.Match = 4
	mesh := newIdealMesh(t, spec, 8)
	mesh.run(7 * time.Second)
	for slot, n := range mesh.nodes {
		got := n.player.TakeTallies()["hldm"+ServerSuffix]
		if hosts := slot%4 == 0; hosts && (got.CopiesSent != 3*got.Messages || got.Actions < 95) || !hosts && (got.Messages > 0 || got.CopiesReceived < 95) {
			t.Errorf("slot %d: %+v", slot, got.Counts)
		}
	}
}

func TestProfileWithOnlyAServerSideNeedsAMatch(t *testing.T) {
	spec := testSpec(writeProfile(t, "reliable: false\nserver: {size_bytes: 80, gap_ms: 50}"))
	if _, err := NewFactory(spec); err == nil {
		t.Error("a player with nothing to send was accepted")
	}
	spec.Match = 2
	p := newTestFactory(t, spec).Player(0, 1, 0)
	p.Enter([32]byte{1})
	if r := new(recorder).play(p, time.Second); len(r.sent) != 20 {
		t.Errorf("the host sent %d messages, want 20", len(r.sent))
	}
}

func TestRefusedSendsAreCountedAndAreErrorsUnlessTheNetworkIsToBlame(t *testing.T) {
	for refusal, isError := range map[error]bool{protocol.ErrTooLarge: true, protocol.ErrBacklog: false, protocol.ErrNotNeighbor: false} {
		p := newTestFactory(t, testSpec("quake3")).Player(0, 1, 0)
		p.Enter([32]byte{1})
		if err := p.Host(0, 2); err != nil {
			t.Fatal(err)
		}
		if r := (&recorder{refusal: refusal}).play(p, time.Second); errors.Is(r.err, refusal) != isError {
			t.Errorf("%v: the player returned %v", refusal, r.err)
		}
		for name, got := range p.TakeTallies() {
			if got.Refused == 0 || got.Refused != got.Messages || got.CopiesSent != 0 {
				t.Errorf("%v: %s has %+v", refusal, name, got.Counts)
			}
		}
	}
}

var errStuck, errNameless = errors.New("stuck"), errors.New("nameless")

type stubbornAvatar struct{ recorder }

func (*stubbornAvatar) Move(_, _ geom.Point) error { return errStuck }
func (*stubbornAvatar) SetActivity(string) error   { return errNameless }

func TestARefusedMoveOrActivityIsAnErrorAndThePlayGoesOn(t *testing.T) {
	p, avatar := newTestFactory(t, testSpec("quake3")).Player(0, 1, 0), new(stubbornAvatar)
	next, err := p.Advance(time.Second, avatar)
	if !errors.Is(err, errStuck) || !errors.Is(err, errNameless) || next <= time.Second || len(avatar.sent) == 0 {
		t.Errorf("returned %v and %v, and sent %d messages", next, err, len(avatar.sent))
	}
}

func FuzzPayload(f *testing.F) {
	f.Add(header{flags: reliably, tag: 7, sequence: 9, place: place{2, 5}}.appendPayload(nil, 35))
	f.Add(header{flags: allFlags}.appendPayload(nil, 6))
	f.Add([]byte("hello, world"))
	p := newTestFactory(f, testSpec("mmorpg")).Player(0, 1, 0)
	p.Enter([32]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		p.Receive(0, Message{Data: data})
		h, ok := parseHeader(data)
		if tallied := len(p.TakeTallies()) > 0; tallied != ok || ok && !bytes.Equal(h.appendPayload(nil, len(data)), data) {
			t.Errorf("%x parses as %+v, %v; tallied: %v", data, h, ok, tallied)
		}
	})
}
