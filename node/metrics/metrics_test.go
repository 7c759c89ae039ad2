package metrics

import (
	"bytes"
	"flag"
	"os"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/quon/quon/node"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

var update = flag.Bool("update", false, "rewrite the golden scrape")

type fixed struct{ reading reading }

func (f fixed) Ready() bool       { return f.reading.ready }
func (f fixed) Stats() node.Stats { return f.reading.Stats }

// busy has a different number in every field, so that the golden scrape shows a metric wired to the wrong one.
var busy = reading{true, node.Stats{
	Overlay: protocol.Stats{
		AoI: 5, Binding: 4, Soft: 3, Neighbors: 9, EffectiveAoI: 42.5, AwarenessEstimate: 0.998, HasEstimate: true,
		JoinTime: 750 * time.Millisecond, JoinHops: 6, Messages: 700, PayloadBytes: wire.Sizes{100, 101, 102, 103, 104},
		Dials: 20, FailedDials: 2, Failures: 7, Repairs: 8, Malformed: 11, Throttled: 12, OverBudget: 13, Refused: 14,
	},
	Transport: transport.Stats{
		SentBytes: 90000, ReceivedBytes: 80000, SentPackets: 900, ReceivedPackets: 800,
		Drops: [transport.DropCauses]uint64{transport.DropSendQueue: 15}, DirectLinks: 10, RelayedLinks: 1,
	},
}}

func TestGoldenScrape(t *testing.T) {
	const golden = "testdata/scrape.prom"
	c := New(nil)
	c.Watch(fixed{busy})
	c.ObserveHop(node.Hop{Latency: 40 * time.Millisecond})
	if *update {
		names := []string{"quon_hop_latency_seconds"}
		for _, f := range families {
			names = append(names, f.name)
		}
		text, err := testutil.CollectAndFormat(c, expfmt.TypeTextPlain, names...)
		if err != nil || os.WriteFile(golden, text, 0o644) != nil {
			t.Fatalf("cannot write %s: %v", golden, err)
		}
	}
	want, err := os.Open(golden)
	if err != nil {
		t.Fatal(err)
	}
	defer want.Close()
	if err := testutil.CollectAndCompare(c, want); err != nil {
		t.Errorf("%v\nIf the change is meant, run this test with -update.", err)
	}
	if problems, err := testutil.CollectAndLint(c); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v %v", problems, err)
	}
}

func TestPlayersShareARegistryAndClaimNoJoinTimeEarly(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	joined, joining, unstarted := New(prometheus.Labels{"player": "0"}), New(prometheus.Labels{"player": "1"}), New(prometheus.Labels{"player": "2"})
	registry.MustRegister(joined, joining, unstarted)
	joined.Watch(fixed{busy})
	joining.Watch(fixed{})
	for name, want := range map[string]int{"quon_connected": 2, "quon_join_duration_seconds": 1} {
		if got, err := testutil.GatherAndCount(registry, name); got != want || err != nil {
			t.Errorf("%s has %d series, want %d (%v)", name, got, want, err)
		}
	}
}

func TestAnIsolatedPlayerSaysSoAndClaimsNoAwareness(t *testing.T) {
	c := New(nil)
	c.Watch(fixed{reading{true, node.Stats{Isolated: true}}})
	text, err := testutil.CollectAndFormat(c, expfmt.TypeTextPlain, "quon_isolated", "quon_awareness_estimate_ratio")
	if err != nil || !bytes.Contains(text, []byte("\nquon_isolated 1\n")) || bytes.Contains(text, []byte("quon_awareness")) {
		t.Errorf("got %s, %v", text, err)
	}
}
