package experiment

import "github.com/quon/quon/internal/result"

const (
	recoveredAwareness = 0.99
	// recoveredFor is how many seconds a mesh must stay well to count as recovered.
	recoveredFor = 10
)

// recovery returns the seconds from a time until the mesh is well and stays so, or nil if it never does.
func recovery(series []result.Second, from float64) *float64 {
	streak := 0
	for i, s := range series {
		if s.Time <= from || s.Awareness < recoveredAwareness || s.LargestComponent < 1 || s.GhostsPerNode > 0 {
			streak = 0
			continue
		}
		if streak++; streak > recoveredFor {
			return new(series[i-recoveredFor].Time - from)
		}
	}
	return nil
}
