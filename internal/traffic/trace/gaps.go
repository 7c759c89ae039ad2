package trace

import (
	"math"
	"slices"
	"time"

	"github.com/quon/quon/internal/table"
)

// gapsHint ends the errors that a column of gaps causes when it is read as times.
const gapsHint = "if the times are gaps between packets, give --gaps"

// readGaps adds a column of gaps up to times. groups holds each row's flow, even for a row without payload.
func readGaps(t *table.Table, c *columns, groups []int, p *pass) ([]time.Duration, error) {
	column := c.time.Optional()
	gaps, err := withGuessedUnit(t, column, p, func(numbers []float64) []float64 { return numbers })
	if err != nil {
		return nil, err
	}
	if c.acrossFlows {
		groups = make([]int, len(groups))
	} else if !slices.IsSorted(groups) {
		p.warn("rows of different flows are mixed, and each gap is taken as since the last row of its own flow (--gaps-across-flows changes that)")
	}
	times := make([]time.Duration, len(gaps))
	clocks := map[int]time.Duration{}
	for i, gap := range gaps {
		last, started := clocks[groups[i]]
		switch {
		case gap == table.Missing && started:
			return nil, t.Errorf(i, "%.60s: only a flow's first gap may be blank", column.Name())
		case gap == table.Missing:
			gap = 0
		case gap < 0:
			return nil, t.Errorf(i, "%.60s: a gap cannot be negative, as %v is", column.Name(), gap)
		case gap > math.MaxInt64-last:
			return nil, t.Errorf(i, "%.60s: the gaps add up to over 292 years: is the unit right?", column.Name())
		}
		times[i] = last + gap
		clocks[groups[i]] = times[i]
	}
	return times, nil
}
