package sim

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/quon/quon/internal/score"
)

var update = flag.Bool("update", false, "rewrite the golden results")

var goldenRuns = map[string][]string{
	"adaptive":  {"mobility.group_size=4"},
	"paper":     {"protocol=paper", "churn.mean_session=1m", "events=[{at: 5s, crash: 0.2}]"},
	"churn":     {"churn.mean_session=20s", "churn.graceful=0.5"},
	"crash":     {"events=[{at: 2s, crash: 0.5}]"},
	"partition": {"events=[{at: 2s, partition: 0.4, for: 15s}]"},
	"loss":      {"network.loss=0.1", "network.jitter=10ms", "churn.mean_session=1m"},
	"crowd":     {"mobility.model=crowd", "limits.upload=12kB", "limits.neighbors=12", "duration=15s"},
	"teleport":  {"events=[{at: 2s, teleport: 0.5}, {at: 3s, teleport: 0.5}]"},
	"mmorpg":    {"traffic.profile=mmorpg", "network.loss=0.03", "churn.mean_session=30s", "churn.graceful=0.8"},
	"shooter":   {"traffic.profile=quake3", "traffic.host=true", "nodes=16", "duration=10s"},
}

// A change that is only meant to tidy must pass this test as it stands. After any other, run it with -update.
func TestGoldenResults(t *testing.T) {
	if !roundsAsTheGoldenResults() {
		t.Skip("the golden results need GOAMD64=v1 and a processor with FMA; others round differently")
	}
	for name, settings := range goldenRuns {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			common := []string{"nodes=100", "world.size=450", "warmup=10s", "duration=45s"}
			got := figuresOf(t, run(t, New, nil, append(common, settings...)...))
			file := filepath.Join("testdata", name+".json")
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if changes := changedLines(string(want), got); changes != "" {
				t.Errorf("%s differs; if that is meant, run with -update\n%s", file, changes)
			}
		})
	}
}

// roundsAsTheGoldenResults is needed since one last bit can change a whole run. For other targets the compiler fuses
// multiplications with additions, and on this one math.Exp does if the processor can.
func roundsAsTheGoldenResults() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "GOAMD64", Value: "v1"}) && cpu.X86.HasAVX && cpu.X86.HasFMA
}

// figuresOf gives all that a run measured of the mesh as JSON, with a digest in place of the series.
func figuresOf(t *testing.T, res *score.Result) string {
	stored, err := json.Marshal(res)
	if err != nil {
		t.Fatal(err)
	}
	var figures map[string]json.RawMessage
	if err := json.Unmarshal(stored, &figures); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"cpu_s", "peak_rss_bytes", "version"} {
		delete(figures, key)
	}
	figures["series_sha256"] = fmt.Appendf(nil, `"%x"`, sha256.Sum256(fmt.Append(nil, res.Series)))
	text, err := json.MarshalIndent(figures, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}

func changedLines(want, got string) string {
	wanted := strings.Split(strings.ReplaceAll(want, "\r\n", "\n"), "\n")
	lines := strings.Split(got, "\n")
	if len(lines) != len(wanted) {
		return fmt.Sprintf("%d lines in place of %d:\n%s", len(lines), len(wanted), got)
	}
	var changes strings.Builder
	for i, line := range lines {
		if line != wanted[i] {
			fmt.Fprintf(&changes, "line %d:\n-%s\n+%s\n", i+1, wanted[i], line)
		}
	}
	return changes.String()
}
