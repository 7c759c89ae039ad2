package experiment

import (
	"testing"

	"github.com/quon/quon/internal/result"
)

func TestRecoveryNeedsTenGoodSecondsInARow(t *testing.T) {
	// One letter a second from 1 s: well, or with low (a)wareness, (s)plit, or a (g)host.
	for seconds, want := range map[string]float64{
		"..agg...........": 4, "..a....s...........": 7, ".............": 1, "..a..........": -1, "..aaaaaaaaaaaaaa": -1,
	} {
		var series []result.Second
		for i, state := range seconds {
			s := result.Second{Time: float64(i + 1), Awareness: 0.99, LargestComponent: 1}
			switch state {
			case 'a':
				s.Awareness = 0.989
			case 's':
				s.LargestComponent = 0.998
			case 'g':
				s.GhostsPerNode = 0.001
			}
			series = append(series, s)
		}
		got := -1.0
		if after := recovery(series, 2); after != nil {
			got = *after
		}
		if got != want {
			t.Errorf("%s: recovered after %v s, want %v", seconds, got, want)
		}
	}
}
