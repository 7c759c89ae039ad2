package traffic

import (
	"math"
	"os"
	"testing"
)

// The files were written by the first release's `quon traffic fit`, from a generated trace and a generated activity log.
// The figures are what its `quon traffic list --json` made of them.
func TestProfilesOfTheFirstReleaseOpenWhole(t *testing.T) {
	for path, want := range map[string][5]float64{
		"testdata/version1/arena.yaml": {46.404833, 24.530557, 75.463063, 30.303030, 0},
		"testdata/version1/day.yaml":   {27.894474, 2.512551, 325.919199, 4.773066, 913.915011},
	} {
		stored := must(os.ReadFile(path))
		if again := must(must(ReadFile(path)).Marshal()); string(again) != string(stored) {
			t.Errorf("%s was read as\n%s", path, again)
		}
		s := must(Load(path)).Summary()
		for i, got := range [5]float64{s.Client.MeanSize, s.Client.Messages, s.Server.MeanSize, s.Server.Messages, s.PlayTime} {
			if math.Abs(got-want[i]) > 1e-5 {
				t.Errorf("%s: figure %d is %v, want %v", path, i, got, want[i])
			}
		}
	}
}
