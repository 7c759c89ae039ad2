//go:build !nolab

package main

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestJoinsThatNeverFinishLookWorseThanAnyThatDo(t *testing.T) {
	var previous float64
	for _, loss := range []string{"0", "0.5", "1"} {
		f := figuresOf(t, "sim", "churn.mean_session=3s", "network.loss="+loss)
		if *f.Join.Mean <= previous {
			t.Errorf("at a loss of %s a join takes %v s, and at less %v s", loss, *f.Join.Mean, previous)
		}
		previous = *f.Join.Mean
		if loss == "1" && f.Join.P99 != nil {
			t.Errorf("only the first node joined, yet 99%% did within %v s", *f.Join.P99)
		}
	}
}

func TestNodesThatGoUnscoredAreCounted(t *testing.T) {
	if f := figuresOf(t, "sim", "network.loss=1", "churn.mean_session=1s"); f.Unscored < 0.8 || f.Unscored > 1 {
		t.Errorf("few players last 5 s, yet the unscored share is %v", f.Unscored)
	}
	if f := figuresOf(t, "sim"); f.Unscored != 0 {
		t.Errorf("all are ready, yet the unscored share is %v", f.Unscored)
	}
}

func TestSummariesShowUnfinishedJoinsAndUnscoredNodes(t *testing.T) {
	for option, wants := range map[string][]string{
		"--set":   {"of nodes unscored", "UNSCORED"},
		"--sweep": {"Unfinished", "Unscored", "UNSCORED"},
	} {
		stdout, _ := mustExit(t, 0, "sim", "--set", "churn.mean_session=1s", option, "network.loss=1")
		for _, want := range wants {
			if !strings.Contains(stdout, want) {
				t.Errorf("no %q in\n%s", want, stdout)
			}
		}
	}
}

func TestAnOutageAtTheEndMakesCopiesLateAndNotLost(t *testing.T) {
	outage := func(at string) trafficFigures {
		return figuresOf(t, "sim", "traffic.profile=pvp", "events=[{at: "+at+", loss: 1, for: 2s}]").Traffic["pvp"]
	}
	middle := outage("8s")
	for _, at := range []string{"18s", "19s"} {
		if end := outage(at); end.Loss > middle.Loss+0.005 || end.Late < middle.Late/3 {
			t.Errorf("at %s %+v, but in the middle %+v", at, end, middle)
		}
	}
}

func TestAnEventThatHitsNobodyHasNoRecovery(t *testing.T) {
	for _, event := range []string{
		"crash: 0.005", "teleport: 0", "partition: 1, for: 3s", "partition: 0.001, for: 3s", "loss: 0, for: 3s", "loss: 1, for: 10ms",
	} {
		f := figuresOf(t, "sim", "events=[{at: 1050ms, "+event+"}]")
		if f.Recovery[0] != nil || !slices.Equal(f.Outcomes, []string{"no_effect"}) {
			t.Errorf("%s: %v", event, f.Outcomes)
		}
	}
	if stdout, _ := mustExit(t, 0, "sim", "--set", "events=[{at: 1s, crash: 0}]", "--sweep", "seed=1,2"); !strings.Contains(stdout, "hit nobody") {
		t.Error(stdout)
	}
}

func TestDialsToJoinAddressesCount(t *testing.T) {
	// A node that reaches nobody tries a join address about every 2.4 s.
	if f := figuresOf(t, "sim", "network.loss=1"); math.Abs(f.Dials-0.4) > 0.15 {
		t.Errorf("%v dials a second", f.Dials)
	}
}
