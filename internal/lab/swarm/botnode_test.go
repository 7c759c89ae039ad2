package swarm

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node"
)

// census is an engine that knows which of its nodes are still in memory.
type census struct {
	experiment.Engine
	nodes []weak.Pointer[node.Node]
}

func (c *census) Start(given experiment.NodeConfig) (experiment.Node, error) {
	n, err := c.Engine.Start(given)
	if err == nil {
		c.nodes = append(c.nodes, weak.Make(n.(*botNode).Node))
	}
	return n, err
}

func (c *census) inMemory() int {
	runtime.GC()
	c.nodes = slices.DeleteFunc(c.nodes, func(p weak.Pointer[node.Node]) bool { return p.Value() == nil })
	return len(c.nodes)
}

func TestCrashedNodesAreFreedThoughOthersJoinedThroughThem(t *testing.T) {
	plan, err := scenario.Plan("small", []string{"nodes=8", "warmup=2s", "duration=1m", "events=[{at: 1s, crash: 0.5}]"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var c census
	ctx, freed := context.WithCancel(t.Context())
	defer freed()
	res, err := experiment.Run(ctx, plan[0].Scenario, func(s experiment.Setting) experiment.Engine {
		c.Engine = New(s)
		return &c
	}, experiment.Options{OnSecond: func(f score.Frame) {
		if f.Second.Time > 1 && c.inMemory() == 4 {
			freed()
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if !res.Partial {
		t.Errorf("%d nodes are in memory a minute after 4 of 8 crashed", len(c.nodes))
	}
}
