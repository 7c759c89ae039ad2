package contract

import (
	"fmt"
	"testing"
	"time"

	"github.com/quon/quon/node"
)

// falseQueues delay packets as a queue would, though sending less does not help.
var falseQueues = map[string]access{
	"a route 45 ms longer":  {detour: 45 * time.Millisecond},
	"a route 55 ms longer":  {detour: 55 * time.Millisecond},
	"a route 120 ms longer": {detour: 120 * time.Millisecond},
	"60 ms of jitter":       {jitter: 60 * time.Millisecond},
	"100 ms of jitter":      {jitter: 100 * time.Millisecond},
}

// stream keeps a backlog full for a time, and returns the bytes a second that arrived.
func stream(from, to *player, d time.Duration) float64 {
	before := len(to.received(from))
	for end := time.Now().Add(d); time.Now().Before(end); pass(100 * time.Millisecond) {
		for n, _ := from.neighbor(to); n.Backlog < node.MaxBacklog/4; n.Backlog += node.MaxReliable {
			from.send(to, 0, node.MaxReliable)
		}
	}
	return float64((len(to.received(from))-before)*node.MaxReliable) / d.Seconds()
}

func TestADelayThatIsNoQueueLeavesAFileAShareOfTheLine(t *testing.T) {
	const kbit = 2000
	for name, change := range falseQueues {
		for _, midway := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", midway ", midway), func(t *testing.T) {
				near(t, func(t *testing.T, _ *world, a, b *player) {
					a.connect(func(line *access) { line.up.kbit = kbit })
					if midway {
						stream(a, b, 3*time.Second)
					}
					a.connect(func(line *access) {
						line.detour = change.detour
						line.jitter = change.jitter
					})
					share := stream(a, b, 20*time.Second) * 8 / (kbit * 1000)
					// The window that such a delay closes carries a fiftieth.
					if t.Logf("%.2f of the line", share); share < 0.1 || share < 0.4 && change.jitter < 100*time.Millisecond {
						t.Error("that is too little")
					}
				})
			})
		}
	}
}

func TestADelayThatIsNoQueueHoldsUpAGameOnlyBriefly(t *testing.T) {
	for name, change := range falseQueues {
		t.Run(name, func(t *testing.T) {
			near(t, func(t *testing.T, w *world, a, b *player) {
				w.add(500, 510)
				w.add(490, 500)
				a.connect(func(line *access) { *line = change })
				const count = 400
				for number := range count {
					a.broadcast(number, 1200)
					pass(50 * time.Millisecond)
				}
				pass(time.Second)
				var worst, worstLater time.Duration
				for _, e := range b.saw(a) {
					if worst = max(worst, e.Latency); e.Kind == node.Message && numberOf(e.Data) >= count/2 {
						worstLater = max(worstLater, e.Latency)
					}
				}
				t.Logf("the worst latency is %v, and after 10 s %v", worst, worstLater)
				if got := len(b.received(a)); got != count || worst > 4*time.Second || worstLater > 500*time.Millisecond {
					t.Errorf("%d of %d arrived", got, count)
				}
			})
		})
	}
}
