package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func tracksFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tracks.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAMovementFileReplacesTheScenariosModel(t *testing.T) {
	file := "mobility.file=" + tracksFile(t, "t,x,y\n0,0,0\n10,20,0\n")
	groups := tracksFile(t, "mobility: {model: group, group_size: 8}\n")
	for _, name := range append(Names(), groups) {
		for _, runs := range [][]Run{planOf(t, name, []string{file}, nil), planOf(t, name, nil, []string{file})} {
			s := runs[0].Scenario
			if again := mustBeValid(t, s.YAML()); s.Mobility.ModelName() != "replay" || again.Reading.Movement == "" {
				t.Errorf("%s moves as %+v", name, s.Mobility)
			}
		}
	}
	for _, contradiction := range []string{"mobility.model=group", "mobility.group_size=3"} {
		if _, err := Plan("paper", []string{contradiction, file}, nil); err == nil || !strings.Contains(err.Error(), "replay") {
			t.Errorf("%s and a file: error %v", contradiction, err)
		}
	}
}

func TestFrameRateAndGroundReachTheTracks(t *testing.T) {
	file := tracksFile(t, "frame,x,y,z\n0,0,0,0\n40,0,500,6\n")
	s := planOf(t, "", []string{"mobility={frame_rate: 20, ground: XZ}", "mobility.file=" + file}, nil)[0].Scenario
	if !strings.Contains(s.Reading.Movement, "mean speed 3 m/s") {
		t.Error(s.Reading.Movement)
	}
}

func TestTabsAreNamedAsTheCause(t *testing.T) {
	for _, text := range []string{"world:\n\tsize: 5\n", "world:\n  \tsize: 5\n", "events:\n\t- {at: 1s, crash: 1}\n", "seed: 1\n\tnodes: 5\n"} {
		if _, err := valid(text); err == nil || !strings.HasPrefix(err.Error(), "a.yaml:2: this line is indented with a tab") {
			t.Errorf("%q: error %v", text, err)
		}
	}
	if _, err := valid("nodes:\u00a05\nseed: 1\n"); err == nil || !strings.Contains(err.Error(), "a.yaml:1: this line has a no-break space") {
		t.Errorf("error %v", err)
	}
	if _, err := valid("world: {\n\tsize: 5}\nnodes: [\n"); err == nil || strings.Contains(err.Error(), "tab") {
		t.Errorf("a tab that YAML allows is blamed: %v", err)
	}
}

func TestUnitsOfTimeAreWholeWords(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"5 mins": 5 * time.Minute, "5mins": 5 * time.Minute, "1 hour 30 secs": time.Hour + 30*time.Second, "1.5 Min": 90 * time.Second, "8 msec": 8 * time.Millisecond,
	} {
		if got := mustBeValid(t, "warmup: "+text).Warmup; got != want {
			t.Errorf("%s is read as %v", text, got)
		}
	}
	for _, text := range []string{"1 30s", "5 m s"} {
		if _, err := valid("warmup: " + text); err == nil || !strings.Contains(err.Error(), "is not a duration") {
			t.Errorf("%s: error %v", text, err)
		}
	}
}

func TestACommaInsideANumberIsNamed(t *testing.T) {
	if _, err := valid("mobility: {speed: 2,5}"); err == nil || !strings.Contains(err.Error(), "a comma ends a value") {
		t.Errorf("error %v", err)
	}
	if _, err := Plan("", nil, []string{"network.loss=0,01"}); err == nil || !strings.Contains(err.Error(), "comma inside a number") {
		t.Errorf("error %v", err)
	}
	if runs := planOf(t, "", nil, []string{"network.loss=0,0.01"}); len(runs) != 2 {
		t.Errorf("%d runs", len(runs))
	}
}

func TestAWrittenScenarioKeepsWhoseThePlayTimeIs(t *testing.T) {
	for churn, fromProfile := range map[string]bool{"{}": true, "{graceful: 1}": true, "{mean_session: 0s}": false, "{mean_session: 1m}": false} {
		s := mustBeValid(t, mustBeValid(t, "traffic: {profile: pvp}\nchurn: "+churn).YAML())
		if strings.Contains(s.Reading.Churn, "profile pvp") != fromProfile {
			t.Errorf("churn %s is read as %q", churn, s.Reading.Churn)
		}
	}
}
