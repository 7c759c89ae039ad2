package bot

import (
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/quon/quon/node"
	"github.com/quon/quon/workload"
	"github.com/quon/quon/workload/mobility"
)

func TestClockCountsFromItsEpoch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock := Since(time.Now().Add(-time.Hour))
		time.Sleep(time.Minute)
		if got := clock(); got != time.Hour+time.Minute {
			t.Errorf("clock reads %v", got)
		}
	})
}

func TestTwoBotsHearEachOtherAndLabelThemselves(t *testing.T) {
	factory, err := workload.NewFactory(workload.Spec{Traffic: "quake3", World: 1000, Mobility: mobility.Spec{Model: mobility.Spot}})
	if err != nil {
		t.Fatal(err)
	}
	clock := Since(time.Unix(0, 0))
	start := func(slot int, join ...string) (*node.Node, *Bot) {
		n, err := node.Start(node.Config{Listen: "127.0.0.1:0", Join: join, World: 1000, Meta: map[string]string{"name": "kept"}})
		if err != nil {
			t.Fatal(err)
		}
		b := Start(n, factory.Player(slot, 1, clock()), clock, zap.NewNop())
		t.Cleanup(func() { b.Stop(); n.Kill() })
		return n, b
	}
	first, listener := start(0)
	events := first.Events()
	start(1, first.Addr())

	const enough = 20
	for heard := 0; heard < enough; {
		e, err := events.Next(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if e.Kind == node.Message {
			heard++
		}
	}
	listener.Stop()
	listener.With(func(p *workload.Player, _ time.Duration) {
		if got := p.TakeTallies()["quake3"].Counts; got.CopiesReceived < enough || got.Messages == 0 || got.Duplicates > 0 {
			t.Errorf("after %d messages arrived, the tally is %+v", enough, got)
		}
	})
	if meta := first.Meta(); meta["activity"] != "quake3" || meta["name"] != "kept" {
		t.Errorf("metadata is %v", meta)
	}
	if got := first.Neighbors()[0].Position; got != (node.Point{X: 500, Y: 500}) {
		t.Errorf("the other bot stands at %v, not on the spot", got)
	}
}
