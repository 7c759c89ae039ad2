//go:build !nolab

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// figures is a result as a script reads it. What is null stays nil.
type figures struct {
	PairAwareness *float64                     `json:"pair_awareness"`
	Estimate      *float64                     `json:"awareness_estimate"`
	Drift         struct{ Mean *float64 }      `json:"drift_m"`
	HopLatency    struct{ Mean *float64 }      `json:"hop_latency_s"`
	Join          struct{ Mean, P99 *float64 } `json:"join_s"`
	Sent          struct{ Mean *float64 }      `json:"sent_bytes_per_node_s"`
	Recovery      []*float64                   `json:"recovery_s"`
	Outcomes      []string                     `json:"recovery_outcome"`
	Dials         float64                      `json:"dials_per_node_s"`
	Unscored      float64
	Traffic       map[string]trafficFigures
}

type trafficFigures struct {
	Sent      int     `json:"copies_sent"`
	Received  int     `json:"copies_received"`
	Delivered float64 `json:"delivery_ratio"`
	Late      float64 `json:"deadline_miss_ratio"`
	Loss, MOS float64
}

// figuresOf runs 40 nodes that each see about eight, unless the settings say otherwise.
func figuresOf(t *testing.T, engine string, settings ...string) (f figures) {
	t.Helper()
	args := []string{engine, "--json"}
	for _, s := range append([]string{"nodes=40", "world.size=200", "warmup=10s", "duration=20s", "churn.mean_session=0s"}, settings...) {
		args = append(args, "--set", s)
	}
	stdout, _ := mustExit(t, 0, args...)
	if err := json.Unmarshal([]byte(stdout), &f); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAPartitionHalvesDeliveryAndRuinsTheScore(t *testing.T) {
	for engine, size := range map[string][]string{
		"sim":   {"duration=30s"},
		"swarm": {"nodes=8", "mobility.model=spot", "warmup=4s", "duration=3s"},
	} {
		f := figuresOf(t, engine, append(size, "traffic.profile=pvp", "network.latency=10ms", "events=[{at: 0s, partition: 0.5, for: 1m}]")...)
		if pvp := f.Traffic["pvp"]; pvp.Delivered < 0.3 || pvp.Delivered > 0.55 || pvp.Loss < 0.45 || pvp.MOS > 1.5 {
			t.Errorf("%s: %+v", engine, pvp)
		}
	}
}

func TestAHostCutOffFromItsMatchDeliversNothing(t *testing.T) {
	f := figuresOf(t, "sim", "nodes=2", "traffic.profile=hldm", "traffic.host=true", "traffic.match=2", "events=[{at: 0s, partition: 0.5, for: 1m}]")
	if got := f.Traffic["hldm/server"]; got.Delivered > 0.01 || got.MOS != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestSentAndReceivedCountTheSameMessages(t *testing.T) {
	for _, seed := range []string{"seed=1", "seed=2", "seed=3"} {
		pvp := figuresOf(t, "sim", seed, "traffic.profile=pvp", "duration=2s").Traffic["pvp"]
		if pvp.Received != pvp.Sent || pvp.Delivered > 1 || pvp.Delivered < 0.995 {
			t.Errorf("%s: %+v", seed, pvp)
		}
	}
}

func TestDeliveryOfUnreliableMessagesFollowsTheLoss(t *testing.T) {
	got := figuresOf(t, "sim", "nodes=10", "traffic.profile=hldm", "network.loss=0.1").Traffic["hldm"]
	if got.Delivered < 0.88 || got.Delivered > 0.92 {
		t.Errorf("got %+v", got)
	}
}

func TestLateMessagesLowerARunsScore(t *testing.T) {
	near := figuresOf(t, "sim", "traffic.profile=raiding", "network.latency=20ms").Traffic["raiding"]
	far := figuresOf(t, "sim", "traffic.profile=raiding", "network.latency=260ms").Traffic["raiding"]
	if near.Late > 0 || near.MOS < 4.3 || far.Late < 0.25 || far.MOS > 3 {
		t.Errorf("near %+v, far %+v", near, far)
	}
}

func TestOrdinaryChurnDoesNotDelayARecovery(t *testing.T) {
	f := figuresOf(t, "sim", "nodes=100", "world.size=447", "duration=40s", "churn.mean_session=3m", "events=[{at: 5s, crash: 0.5}]")
	if f.Recovery[0] == nil || *f.Recovery[0] < 4 || *f.Recovery[0] > 8 {
		t.Errorf("the outcome is %v", f.Outcomes)
	}
}

func TestARunTooShortToShowARecoverySaysSo(t *testing.T) {
	stdout, _ := mustExit(t, 0, "sim", "--duration", "20s", "--set", "events=[{at: 12s, crash: 0.3}]")
	if !strings.Contains(stdout, "run too short to tell") {
		t.Error(stdout)
	}
}

func TestFiguresOfNoSamplesAreNull(t *testing.T) {
	f := figuresOf(t, "sim", "nodes=5", "world.size=100000", "network.loss=1")
	if f.PairAwareness != nil || f.Estimate != nil || f.Drift.Mean != nil || f.HopLatency.Mean != nil {
		t.Errorf("got %+v", f)
	}
	if *f.Join.Mean < 15 {
		t.Errorf("only the first node ever joined, yet the mean join took %v s", *f.Join.Mean)
	}
}

func TestSecondsWithNoNodesLeaveTheMeansOfNodesAlone(t *testing.T) {
	whole := figuresOf(t, "sim", "nodes=2", "duration=2s")
	emptied := figuresOf(t, "sim", "nodes=2", "events=[{at: 2s, crash: 1}]")
	if *emptied.Sent.Mean != *whole.Sent.Mean {
		t.Errorf("nodes sent %v B/s while they ran, but the mean is %v", *whole.Sent.Mean, *emptied.Sent.Mean)
	}
}

func TestAReportHasGapsWhereFiguresAreUnknown(t *testing.T) {
	dir := t.TempDir()
	stdout, _ := mustExit(t, 0, "sim", "--nodes", "5", "--duration", "3s", "--set", "events=[{at: 0s, crash: 1}]",
		"--sweep", "network.loss=0,1", "--sweep", "seed=1,2", "--out", dir)
	for _, name := range []string{"series.csv", "sweep.csv", "result.json"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || strings.Contains(string(text)+stdout, "NaN") {
			t.Errorf("%s: %v\n%s%s", name, err, text, stdout)
		}
	}
}
