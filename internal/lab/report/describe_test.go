package report

import (
	"slices"
	"testing"

	"github.com/quon/quon/internal/lab/scenario"
)

func TestOnlyATunedRunSaysWhatWasTuned(t *testing.T) {
	for setting, want := range map[string][]line{
		"seed=2": nil,
		"tuning={queries: off, heartbeat: 2 sec}": {{Name: "Tuning", Value: "heartbeat=2s, queries=false"}},
	} {
		plan, err := scenario.Plan("", []string{setting}, nil)
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(describe([]Run{{Run: plan[0]}}), func(l line) bool { return l.Name != "Tuning" })
		if !slices.Equal(got, want) {
			t.Errorf("%s is described as %v", setting, got)
		}
	}
}
