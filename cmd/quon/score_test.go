//go:build !nolab

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantScores(t *testing.T, want map[string]float64, tolerance float64, args ...string) {
	t.Helper()
	_, stdout, stderr := runQuon(t.Context(), append([]string{"score", "--json"}, args...)...)
	var got map[string]json.RawMessage
	if err := json.Unmarshal([]byte(stdout), &got); err != nil {
		t.Fatalf("%v: %v: %s", args, err, stderr)
	}
	for key, value := range want {
		var score float64
		if err := json.Unmarshal(got[key], &score); err != nil || math.Abs(score-value) > tolerance {
			t.Errorf("%v: %s is %s, want %v", args, key, got[key], value)
		}
	}
}

func TestScorePrintsTheKeysThatScriptsRead(t *testing.T) {
	wantScores(t, map[string]float64{"mos": 3.60}, 0.01, "--grf", "70")
	wantScores(t, map[string]float64{"grf": 90, "mos": 4.34, "g_model_mos": 2.92, "opscore_impairment": 55}, 0.01,
		"--rtt", "100ms", "--jitter", "5ms", "--loss", "0")
}

func TestScoreFitsWeightsAndUsesThemAgain(t *testing.T) {
	ratings, weights := filepath.Join(t.TempDir(), "ratings.csv"), filepath.Join(t.TempDir(), "weights.json")
	text := "Our survey\nplayer,ping_ms,quality,effort\n"
	for i := range 60 {
		text += fmt.Sprintf("p%d,%d,%v,%v\n", i, 40<<(i%4), []float64{4.3, 4, 3, 2}[i%4], []float64{4.3, 4.3, 4, 3.5}[i%4])
	}
	if err := os.WriteFile(ratings, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	status, stdout, stderr := runQuon(t.Context(), "score", "--fit", ratings, "--save", weights)
	if status != 0 || strings.Count(stdout, "Pearson's r  0.9")+strings.Count(stdout, "Pearson's r  1.0") != 2 || !strings.Contains(stderr, "player") || !strings.Contains(stderr, "Our survey") {
		t.Fatalf("status %d: %s%s", status, stdout, stderr)
	}
	wantScores(t, map[string]float64{"mos": 3, "effort_mos": 4}, 0.25, "--rtt", "160ms", "--weights", weights)
	wantBadInput(t, "exists", "score", "--fit", ratings, "--save", weights)
}

func TestScoreRefusesBadInput(t *testing.T) {
	for args, want := range map[string]string{
		"":                              "required",
		"--grf NaN":                     "0 to 100",
		"--grf 1000":                    "0 to 100",
		"--grf -5":                      "0 to 100",
		"--loss 0.3 --burst-ratio 0.01": "at least 0.7",
		"--loss 0.9 --burst-ratio 0.5":  "at least 0.9",
		"--loss 0.3 --burst-ratio 0":    "above 0",
		"--grf 70 --rtt 10ms":           "none of the others",
		"--rtt 100":                     "missing unit",
		"--rtt -1s":                     "delay",
		"--loss 5":                      "5% is 0.05",
		"--rtt 1s --experience 11":      "0 to 10",
		"--rtt 1s --category chess":     "raiding",
		"--rtt 1s --save weights.json":  "needs --fit",
		"--rtt 1s --weights absent":     "absent",
		"--fit absent":                  "absent",
	} {
		wantBadInput(t, want, strings.Fields("score "+args)...)
	}
}

func TestScoreOfAnUnplayableDelayIsOneAndShootersFollowTheGModel(t *testing.T) {
	wantScores(t, map[string]float64{"mos": 1}, 0.001, "--rtt", "60s", "--category", "shooter")
	wantScores(t, map[string]float64{"mos": 2.55, "g_model_mos": 2.55}, 0.03, "--rtt", "200ms", "--category", "shooter")
	wantScores(t, map[string]float64{"grf": 45}, 0.001, "--late", "0.5")
}

func TestScoreTakesTheEndsOfItsRanges(t *testing.T) {
	wantScores(t, map[string]float64{"mos": 1}, 0.001, "--grf", "0")
	wantScores(t, map[string]float64{"mos": 4.5}, 0.001, "--grf", "100")
	wantScores(t, map[string]float64{"grf": 90 - 95*18/(18/0.82+20)}, 0.001, "--loss", "0.18", "--burst-ratio", "0.82")
}
