package observer

import (
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/quon/quon/internal/bot"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload"
)

func testDeliveryThroughAPartition(t *testing.T) {
	m := startMesh(t, 4)
	factory, err := workload.NewFactory(workload.Spec{Traffic: "hldm", World: 1000})
	if err != nil {
		t.Fatal(err)
	}
	for i, n := range m.nodes {
		// Hosts' clocks need not agree.
		clock := bot.Since(time.Now().Add(-time.Duration(i) * time.Hour))
		player := factory.Player(i, 1, clock())
		player.Suspend()
		t.Cleanup(bot.Start(n, player, clock, zap.NewNop()).Stop)
	}
	w := m.watch(t, 0)
	w.until("everything delivered", func(s seen) bool { return s.traffic["hldm"].DeliveryRatio > 0.97 && s.traffic["hldm"].MOS > 3 })
	// Of the five pairs within 50 m, three are cut.
	m.network.Partition([]int{2, 3})
	w.until("two fifths delivered", func(s seen) bool {
		got := s.traffic["hldm"]
		return got.DeliveryRatio > 0.38 && got.DeliveryRatio < 0.42 && got.MOS == 1
	})
	if summary, err := w.stop(); err != nil || !(summary.Traffic["hldm"].DeliveryRatio < 0.9) {
		t.Errorf("summary %+v, error %v", summary, err)
	}
}

func TestJournalsOfRoundsAlreadyAnsweredOrOfTheFutureAreNotHeld(t *testing.T) {
	s := newScript()
	s.play(time.Minute, nodes(1), nil)
	liar, journal := s.roster.nodes[testID(0)], new(workload.Journal).Encode()
	for serial := range 2 * s.roster.serial {
		s.roster.take(liar, &wire.Snapshot{Serial: serial, Report: journal}, s.now, 0)
	}
	s.roster.nextRound(s.now)
	s.roster.nextRound(s.now)
	for serial := range s.roster.serial {
		s.roster.take(liar, &wire.Snapshot{Serial: serial, Age: time.Hour, Report: journal}, s.now, 0)
	}
	if held := len(s.roster.traffic.taken); held > 0 {
		t.Errorf("%d journals are held", held)
	}
}

func TestANodeThatIsAloneGivesNoHopLatency(t *testing.T) {
	s := newScript()
	s.edit = func(_ int, snapshot *wire.Snapshot) { snapshot.HopLatency = time.Millisecond }
	if got := s.play(time.Second, nodes(2), nil).Second.HopLatency; got.Known() {
		t.Errorf("the latency is %v", got)
	}
}
