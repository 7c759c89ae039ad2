package report

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/score"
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

// estimate is a mean over the seeds that have the figure. Margin is half the width of its 95% interval, by
// Student's t; one seed gives none.
type estimate struct {
	Mean   score.Figure `json:"mean"`
	Margin score.Figure `json:"ci95"`
}

func (g group) estimate(f figure) estimate {
	var values []float64
	for _, r := range g.runs {
		if v := f.of(r.Result); v.Known() {
			values = append(values, float64(v))
		}
	}
	n := float64(len(values))
	e := estimate{score.Ratio(floats.Sum(values), n), score.Unknown()}
	if n > 1 {
		e.Margin = score.Figure(distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdDev(values, nil) / math.Sqrt(n))
	}
	return e
}

// slowestRecovery is over all events and seeds. A mesh that failed to recover says most, and one that cannot tell next.
func (g group) slowestRecovery() string {
	slowest := 0.0
	var outcomes []score.Outcome
	for _, r := range g.runs {
		outcomes = append(outcomes, r.Result.RecoveryOutcome...)
		for _, seconds := range r.Result.Recovery {
			if seconds != nil {
				slowest = max(slowest, *seconds)
			}
		}
	}
	for _, outcome := range []score.Outcome{score.NotRecovered, score.TooShort, score.Overlapped} {
		if slices.Contains(outcomes, outcome) {
			return recoveryText(nil, outcome)
		}
	}
	if !slices.Contains(outcomes, score.Recovered) {
		return recoveryText(nil, score.NoEffect)
	}
	return recoveryText(&slowest, score.Recovered)
}
