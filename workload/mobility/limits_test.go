package mobility

import (
	"strings"
	"testing"
)

// Each file starts with a mistake, which would be the error if parsing came first.
func TestTooManyPositionsAreRefusedUnparsed(t *testing.T) {
	for want, text := range map[string]string{
		"limit of 4000000 positions":                  "0 x 1 " + strings.Repeat("0 1 1 ", maxSamples),
		"a.movements: more than the limit of 4000000": "0\n0\n0\n0.5\n" + strings.Repeat("0\n1\n1\n0\n", maxSamples),
		"limit of 2000000 lines of ns-2":              "$node_(0) fly\n" + strings.Repeat("$node_(0) set X_ 1\n", maxSamples/2),
	} {
		if _, err := parseRecording([]string{"a.movements"}, []string{text}, Spec{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
