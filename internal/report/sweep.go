package report

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/quon/quon/internal/scenario"
)

// group is the runs that differ only in their seed.
type group struct {
	swept []scenario.Setting
	runs  []Run
}

// groupBySettings leaves out the runs that were interrupted before they measured anything, unless all were.
func groupBySettings(runs []Run) []group {
	if measured := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Result.Duration == 0 }); len(measured) > 0 {
		runs = measured
	}
	var groups []group
	for _, r := range runs {
		swept := without(r.Swept, scenario.SeedKey)
		i := slices.IndexFunc(groups, func(g group) bool { return slices.Equal(g.swept, swept) })
		if i < 0 {
			i, groups = len(groups), append(groups, group{swept: swept})
		}
		groups[i].runs = append(groups[i].runs, r)
	}
	return groups
}

func without(settings []scenario.Setting, key string) []scenario.Setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s scenario.Setting) bool { return s.Key == key })
}

func label(settings []scenario.Setting) string {
	parts := make([]string, len(settings))
	for i, s := range settings {
		parts[i] = s.String()
	}
	return strings.Join(parts, ", ")
}

// estimate is a mean over seeds. Margin is half the width of its 95% interval, by Student's t; one seed gives none.
type estimate struct {
	Mean   float64  `json:"mean"`
	Margin *float64 `json:"ci95"`
}

func (g group) estimate(f figure) estimate {
	values := make([]float64, len(g.runs))
	for i, r := range g.runs {
		values[i] = f.of(r.Result)
	}
	if len(values) == 1 {
		return estimate{Mean: values[0]}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	n := float64(len(values))
	return estimate{mean, new(distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n))}
}

// slowestRecovery is over all events and seeds. It is nil if the mesh once failed to recover.
func (g group) slowestRecovery() *float64 {
	slowest := 0.0
	for _, r := range g.runs {
		for _, recovery := range r.Result.Recovery {
			if recovery == nil {
				return nil
			}
			slowest = max(slowest, *recovery)
		}
	}
	return &slowest
}
