//go:build !nolab

package main

import (
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/quon/quon/internal/build"
)

func TestTheImagesBuildNamesItsVersionAndWhatItLacks(t *testing.T) {
	dockerfile, err := os.ReadFile("../../Dockerfile")
	if err != nil {
		t.Fatal(err)
	}
	stamp := strings.Replace(regexp.MustCompile(`-X [^']+`).FindString(string(dockerfile)), "${VERSION}", "v1.2.3", 1)
	binary := filepath.Join(t.TempDir(), "quon.exe")
	if output, err := exec.Command("go", "build", "-tags=nolab", "-ldflags="+stamp, "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	check := func(status int, want string, args ...string) {
		t.Helper()
		cmd := exec.Command(binary, args...)
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status || !regexp.MustCompile(want).Match(output) {
			t.Errorf("%v: %v, want status %d and %q in\n%s", args, err, status, want, output)
		}
	}
	check(0, `^quon v1\.2\.3 `, "version")
	var lab cobra.Command
	addLabCommands(&lab)
	for _, cmd := range lab.Commands() {
		check(0, `lacks the commands .*\b`+cmd.Name(), "--help")
		check(0, "lacks the command "+cmd.Name(), "help", cmd.Name())
		check(exitBadInput, "lacks the command "+cmd.Name(), cmd.Name(), "paper", "--nodes", "5")
	}
}

func TestResultsAndReportsNameTheBuild(t *testing.T) {
	dir := t.TempDir()
	run := []string{"sim", "--nodes", "3", "--duration", "1s"}
	for _, more := range [][]string{{"--out", dir}, {"--sweep", "seed=1,2"}} {
		var result struct{ Version string }
		text := outputOf(t, slices.Concat(run, more, []string{"--json"})...)
		if err := json.Unmarshal([]byte(text), &result); err != nil || result.Version != build.Version() {
			t.Errorf("%v: version %q, %v", more, result.Version, err)
		}
	}
	page, err := os.ReadFile(filepath.Join(dir, "report.html"))
	if err != nil || !strings.Contains(html.UnescapeString(string(page)), build.Version()) {
		t.Errorf("the page does not name the build: %v", err)
	}
	if summary := outputOf(t, run...); !strings.Contains(summary, build.Version()) {
		t.Errorf("the summary does not name the build:\n%s", summary)
	}
}
