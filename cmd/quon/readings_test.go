//go:build !nolab

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKeysWithoutEffectAreNamed(t *testing.T) {
	for setting, want := range map[string]string{
		"traffic.match=8":                      "traffic.match needs traffic.host",
		"mobility.hotspots=3":                  "mobility.hotspots needs the model hotspot",
		"mobility.radius=9":                    "mobility.radius needs the model",
		"mobility.scale=0.01":                  "mobility.scale needs mobility.file",
		"churn.distribution=weibull":           "churn.distribution needs churn.mean_session",
		"churn.graceful=1":                     "churn.graceful needs players that leave",
		"mobility={model: none, speed: 9}":     "mobility.speed needs a model",
		"network={latency: none, jitter: 5ms}": "network.jitter needs a latency",
	} {
		stdout, stderr := mustExit(t, 0, "sim", "--duration", "1s", "--set", setting)
		if !strings.Contains(stdout, want) || !strings.Contains(stderr, want) {
			t.Errorf("%s: %s%s", setting, stderr, stdout)
		}
	}
}

func TestKeysThatTakeEffectOrAreNotTheUsersAreNotNamed(t *testing.T) {
	tracks := filepath.Join(t.TempDir(), "tracks.csv")
	if err := os.WriteFile(tracks, []byte("t,x,y\n0,0,0\n9,9,9\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, setting := range []string{"mobility={model: hotspot, hotspots: 3, radius: 9}", "traffic.match=4", "mobility.file=" + tracks} {
		if stdout, _ := mustExit(t, 0, "sim", "--duration", "1s", "--set", setting); strings.Contains(stdout, "No effect") {
			t.Errorf("%s: %s", setting, stdout)
		}
	}
}

func TestALatencyWithoutAUnitIsNotTakenForAFile(t *testing.T) {
	wantBadInput(t, "lacks a unit", "sim", "--set", "network.latency=50")
	if stdout, _ := mustExit(t, 0, "sim", "--duration", "1s", "--set", "network.latency=50 ms"); !strings.Contains(stdout, "50ms one way") {
		t.Error(stdout)
	}
}

func TestTheFitOfALogNamesWhatItLeftOut(t *testing.T) {
	log := filepath.Join(t.TempDir(), "logins.csv")
	if err := os.WriteFile(log, []byte("start_s,end_s,realm\n0,60,a\n10,100,b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, stderr := mustExit(t, 0, "traffic", "fit", log); !strings.Contains(stderr, `columns not used: "realm"`) {
		t.Error(stderr)
	}
}
