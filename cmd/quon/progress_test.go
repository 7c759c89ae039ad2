//go:build !nolab

package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/score"
)

func TestProgressInALogIsAFewPlainLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		run := scenario.Run{Scenario: &scenario.Scenario{}}
		run.Scenario.Duration = 25 * time.Second
		p := newProgress(&log, []scenario.Run{run})
		for range 25 {
			<-time.After(time.Second)
			p.advance(score.Second{Time: 1, Nodes: 7, Awareness: 0.5})
		}
		p.finish()
		const state = "% measuring      7 nodes, awareness 0.5000\n"
		if want := "  4" + state + " 44" + state + " 84" + state; log.String() != want {
			t.Errorf("got %q, want %q", log.String(), want)
		}
	})
}
