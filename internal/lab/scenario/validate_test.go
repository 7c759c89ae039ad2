package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestABadFileIsReadOnce(t *testing.T) {
	for _, key := range []string{"network.latency", "mobility.file"} {
		path := filepath.Join(t.TempDir(), "a.csv")
		s, c := Default(), newChecker()
		if err := s.Set(key + "=" + path); err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{"\x00", ""} {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := c.validate(s); err == nil || !strings.Contains(err.Error(), "not UTF-8") || !strings.HasPrefix(err.Error(), "setting "+key) {
				t.Errorf("%s holding %q: %v", key, text, err)
			}
		}
	}
}
