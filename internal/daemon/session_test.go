package daemon

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/node"
)

// brief returns a daemon whose bots stay for at most a second.
func brief(t *testing.T, join ...string) Config {
	c := roaming(join...)
	c.Traffic = filepath.Join(t.TempDir(), "brief.yaml")
	profile := "version: 1\nname: brief\nplay_time_s: 1\nclient: {size_bytes: 20, gap_ms: 50}\n"
	if err := os.WriteFile(c.Traffic, []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	return c
}

// outlast waits until the daemon has had two more players, so any other's play time has ended too.
func outlast(t *testing.T, r *running) {
	for range 2 {
		id := r.state(0).ID
		eventually(t, "a new player", func() bool { s := r.state(0); return s.ID != id && s.Ready })
	}
}

func TestBotComesBackAsANewPlayerUnlessItIsWanted(t *testing.T) {
	t.Parallel()
	seed := start(t, standing(10, 10))
	named, placed, relay := brief(t, seed.Join), brief(t, seed.Join), brief(t, seed.Join)
	named.Node.IdentityFile, placed.Mobility.Model, relay.Node.Relay = filepath.Join(t.TempDir(), "key"), "none", true
	controlled := start(t, brief(t, seed.Join))
	eventually(t, "taking control", func() bool { status, _ := controlled.do("PATCH", "/v1/meta", `{"name": "mine"}`); return status == 200 })
	controlled.ID = controlled.state(0).ID
	staying := map[string]*running{
		"an identity file": start(t, named), "no movement": start(t, placed), "a relay": start(t, relay),
		"a client": controlled, "no way back": start(t, brief(t)),
	}

	plain := start(t, brief(t, seed.Join))
	outlast(t, plain)
	outlast(t, plain)
	if got := plain.state(0).Join; got != plain.Join {
		t.Errorf("the join line changed from %s to %s", plain.Join, got)
	}
	if strings.Contains(plain.scrape(), "quon_player_rejoins_total 0\n") {
		t.Error("no rejoin was counted")
	}
	for reason, r := range staying {
		if r.state(0).ID != r.ID {
			t.Errorf("a player with %s was replaced", reason)
		}
	}
}

func TestFirstNodeComesBackThroughItsNeighbours(t *testing.T) {
	t.Parallel()
	first := start(t, brief(t))
	other := start(t, standing(10, 10, first.Join))
	outlast(t, first)
	eventually(t, "the successor being in the same mesh", func() bool { return other.sees(first) })
}

func TestFirstNodeFoundsAgainIfItsNeighboursWentWhileItWasAway(t *testing.T) {
	d, err := New(roaming())
	if err != nil {
		t.Fatal(err)
	}
	d.patience = 100 * time.Millisecond
	s, gone := d.slots[0], holdPort(t, "").LocalAddr().String()
	if err := s.enter([]string{gone}); err != nil {
		t.Fatal(err)
	}
	port, ended := s.Node().Addr(), make(chan error)
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	go func() { ended <- s.play(t.Context()) }()
	eventually(t, "a first node on the same port", func() bool { n := s.Node(); return n.Ready() && n.Addr() == port })
}

func TestJoinerAdoptsTheWorldStartsWhereToldAndObeysAClient(t *testing.T) {
	founder := standing(1, 1)
	founder.Node.World, founder.Node.AoI = 80, 30
	c := roaming(start(t, founder).Join)
	from := node.Point{X: 40, Y: 40}
	c.Node.Position, c.Traffic, c.Mobility.Model, c.Mobility.Speed = &from, "quake3", "waypoint", 0.1
	joiner := start(t, c)
	eventually(t, "the bot setting off", func() bool { return joiner.state(0).Velocity != node.Point{} })
	if s := joiner.state(0); s.World.Size != 80 || s.World.AoI != 30 || s.Position.Dist(from) > 3 {
		t.Fatalf("the joiner is at %v in %+v", s.Position, s.World)
	}

	if status, answer := joiner.do("PUT", "/v1/position", `{"x": 70, "y": 5}`); status != 204 {
		t.Fatal(answer)
	}
	sent := func() float64 { return sum(t, joiner, "quon_game_sent_messages_total") }
	before := sent()
	eventually(t, "the bot talking on for several of its moves", func() bool { return sent() > before+50 })
	if s := joiner.state(0); s.Position != (node.Point{X: 70, Y: 5}) || !s.Controlled {
		t.Errorf("the bot moved a controlled player to %v", s.Position)
	}
}

func TestBotFallsSilentOnceAClientSpeaksButWalksAndListensOn(t *testing.T) {
	t.Parallel()
	c := roaming()
	c.Count, c.Traffic, c.Node.World, c.Mobility.Speed = 2, "quake3", 30, 0.2
	r := start(t, c)
	count := func(metric string, player int) (total float64) {
		for _, m := range families(t, r)[metric].GetMetric() {
			if m.Label[1].GetValue() == strconv.Itoa(player) {
				total += m.GetCounter().GetValue()
			}
		}
		return total
	}
	sent := func(player int) float64 { return count("quon_game_sent_messages_total", player) }
	r.do("POST", "/v1/messages", `{"text": "refused", "base64": ""}`)
	eventually(t, "the bots talking", func() bool { return sent(0) > 20 && sent(1) > 20 })
	from := r.state(0).Position
	if status, answer := r.do("POST", "/v1/messages", `{"text": "hello"}`); status != 200 {
		t.Fatal(answer)
	}
	silenced := sent(0)
	heard := count("quon_game_received_messages_total", 0)
	eventually(t, "the other bot being heard", func() bool { return count("quon_game_received_messages_total", 0) > heard+50 })
	if got := sent(0); got != silenced || got < 20 {
		t.Errorf("the bot had sent %v messages when the client spoke, and %v later", silenced, got)
	}
	s := r.state(0)
	if len(s.Meta) > 0 || s.Position.Dist(from) > 5 {
		t.Errorf("the player was at %v, and is at %v with %v", from, s.Position, s.Meta)
	}
	eventually(t, "the bot walking on", func() bool { return r.state(0).Position != s.Position })
}

func TestBotStartsSilentIfAClientSpokeBeforeItJoined(t *testing.T) {
	t.Parallel()
	port := holdPort(t, "")
	c := standing(10, 10, port.LocalAddr().String())
	c.Traffic = "quake3"
	early := start(t, c)
	if status, answer := early.do("POST", "/v1/messages", `{"text": "anyone?"}`); status != 200 {
		t.Fatal(answer)
	}
	c.Node.Join, c.Node.Listen = nil, port.LocalAddr().String()
	_ = port.Close()
	seed := start(t, c)
	eventually(t, "the seed's bot being heard out", func() bool { return sum(t, seed, "quon_game_sent_copies_total") > 50 })
	if got := sum(t, early, "quon_game_sent_messages_total"); got > 0 {
		t.Errorf("the bot sent %v messages", got)
	}
}

func TestNeighbouringSlotsWalkTogetherInSeparateDaemons(t *testing.T) {
	peer := func(slot int, join ...string) *running {
		c := roaming(join...)
		c.Mobility.GroupSize, c.Slot = 2, slot
		return start(t, c)
	}
	first := peer(6)
	second := peer(7, first.Join)
	eventually(t, "the group forming", func() bool {
		s := second.state(0)
		return s.Velocity != node.Point{} && s.Position.Dist(first.state(0).Position) < 20
	})
}

func TestStoppingSaysGoodbye(t *testing.T) {
	stays := start(t, standing(10, 10))
	goes := start(t, standing(20, 20, stays.Join))
	eventually(t, "meeting", func() bool { return stays.sees(goes) })
	if err := goes.stop(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the leave", func() bool { return sum(t, stays, "quon_connected") == 0 })
	if sum(t, stays, "quon_neighbor_failures_total") > 0 {
		t.Error("the neighbour took the leave for a failure")
	}
}
