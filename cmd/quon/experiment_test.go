//go:build !nolab

package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quon/quon/internal/score"
)

func resultOf(t *testing.T, args ...string) (res score.Result) {
	t.Helper()
	status, stdout, stderr := runQuon(t.Context(), append(args, "--json")...)
	if err := json.Unmarshal([]byte(stdout), &res); status != 0 || err != nil {
		t.Fatalf("status %d, %v: %s", status, err, stderr)
	}
	return res
}

func TestSimRunsOnRealMovementAndLatency(t *testing.T) {
	data := os.Getenv("QUON_TEST_DATA")
	if data == "" {
		t.Skip("QUON_TEST_DATA is not set")
	}
	for _, movement := range []string{"fortnite_player*.csv", "bonnmotion_rwp_10.movements.gz", "bonnmotion_rwp_10.ns_movements"} {
		res := resultOf(t, "sim", "--nodes", "40", "--duration", "20s", "--set", "warmup=20s",
			"--set", "mobility.file="+filepath.Join(data, "movement", movement),
			"--set", "network.latency="+filepath.Join(data, "latency", "planetlab_490.tsv"))
		if res.Awareness < 0.95 || res.AoINeighbors == 0 {
			t.Errorf("%s: awareness %v among %v neighbours", movement, res.Awareness, res.AoINeighbors)
		}
	}
}

func TestEarlierResultsAreNotOverwritten(t *testing.T) {
	args := []string{"sim", "--sweep", "seed=1,2", "--out", t.TempDir()}
	if status, _, stderr := runQuon(t.Context(), args...); status != 0 || !strings.Contains(stderr, ".html") {
		t.Fatalf("status %d: %s", status, stderr)
	}
	if status, stdout, stderr := runQuon(t.Context(), args...); status != exitBadInput || stdout != "" {
		t.Errorf("the second run had status %d: %s", status, stderr)
	}
}

func TestAnInterruptedRunStillWritesItsResults(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	dir := t.TempDir()
	status, stdout, _ := runQuon(ctx, "sim", "paper", "--json", "--out", dir)
	if files, _ := os.ReadDir(dir); status != exitFailure || !strings.Contains(stdout, `"partial": true`) || len(files) == 0 {
		t.Errorf("status %d, %d files and %s", status, len(files), stdout)
	}
}

func TestBadScenarioSettingsAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		"nodez": {"sim", "--set", "nodez=3"}, "soon": {"swarm", "--duration", "soon"}, "absent.yaml": {"sim", "absent.yaml"},
	} {
		wantBadInput(t, want, args...)
	}
}

func TestExperimentsStateHowFilesWereReadBesideTheirJSON(t *testing.T) {
	for _, engine := range []string{"sim", "swarm"} {
		_, stderr := mustExit(t, 0, engine, "--json", "--nodes", "2", "--duration", "1s", "--set", "warmup=0s", "--set", "traffic.profile=pvp",
			"--set", "mobility.file="+fileWith(t, "t,x,y,z\n0,0,2,0\n10,0,2,30\n"), "--set", "network.latency="+fileWith(t, ",a,b\nb,20,\nc,40,80\n"))
		for _, note := range []string{"the ground is xz", `a row but no column: "c"`, "play time as the profile pvp says"} {
			if strings.Count(stderr, note) != 1 {
				t.Errorf("%s should say %q once: %s", engine, note, stderr)
			}
		}
	}
}

func TestSimRefusesASpeedThatTheWireCannotCarry(t *testing.T) {
	wantBadInput(t, "setting mobility.speed=500: speed 500 must be 0, or from 0.01 to 320 m/s", "sim", "--set", "mobility.speed=500")
}

func TestATraceGoesToANewFileAndFollowsOneRun(t *testing.T) {
	for _, engine := range []string{"sim", "swarm"} {
		file := filepath.Join(t.TempDir(), "trace.jsonl")
		args := []string{engine, "--nodes", "3", "--duration", "1s", "--set", "warmup=0s", "--trace", file}
		wantBadInput(t, "--sweep", append(args, "--sweep", "seed=1,2")...)
		mustExit(t, 0, args...)
		wantBadInput(t, "--trace", args...)
		trace, err := os.ReadFile(file)
		for _, want := range []string{`"player":"p3"`, `"action":"linked","peer":"p1","because":"this player dialled"`} {
			if err != nil || !strings.Contains(string(trace), want) {
				t.Errorf("%s wrote no %s: %v\n%s", engine, want, err, trace)
			}
		}
	}
}
