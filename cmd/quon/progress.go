//go:build !nolab

package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/quon/quon/internal/result"
	"github.com/quon/quon/internal/scenario"
)

// progress shows how many of a plan's seconds have been run.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(w io.Writer, plan []scenario.Run) progress {
	total := 0
	for _, run := range plan {
		total += int(math.Ceil(run.Scenario.Warmup.Seconds()) + math.Ceil(run.Scenario.Duration.Seconds()))
	}
	redraw := 10 * time.Second // a log is not flooded
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		redraw = 100 * time.Millisecond
	}
	return progress{progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w), progressbar.OptionThrottle(redraw), progressbar.OptionSetWidth(20), progressbar.OptionClearOnFinish(),
	)}
}

// advance and finish ignore errors: a run is worth finishing even if nobody can watch it.
func (p progress) advance(s result.Second) {
	phase := "measuring"
	if s.Time <= 0 {
		phase = "warming up"
	}
	p.bar.Describe(fmt.Sprintf("%-10s %5d nodes, awareness %.4f", phase, s.Nodes, s.Awareness))
	_ = p.bar.Add(1)
}

func (p progress) finish() { _ = p.bar.Finish() }
