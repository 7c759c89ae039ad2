package scenario

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// The files in testdata are what the first release's --out wrote. Between them they set every key that it had.
func TestStoredScenariosOpenWhole(t *testing.T) {
	for _, name := range []string{"stored.yaml", "stored_replay.yaml"} {
		path := filepath.Join("testdata", name)
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if name == "stored.yaml" {
			if err := s.Validate(); err != nil {
				t.Error(err)
			}
		} else if runtime.GOOS == "windows" {
			continue // its paths are absolute only on Unix
		}
		written := s.YAML()
		for line := range strings.Lines(strings.ReplaceAll(string(text), "\r", "")) {
			var kept bool
			if _, written, kept = strings.Cut(written, line); !kept {
				t.Fatalf("%s lost %q:\n%s", name, line, s.YAML())
			}
		}
	}
}
