package score

import (
	"slices"
	"testing"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

func view(id byte, x float64, neighbors ...Belief) View {
	return View{ID: wire.ID{id}, Pos: geom.Point{X: x}, Counted: true, EffectiveAoI: 50, Neighbors: neighbors}
}

func believes(id byte, x float64) Belief { return Belief{ID: wire.ID{id}, Pos: geom.Point{X: x}} }

func TestScoreOfAFlawedMesh(t *testing.T) {
	joining := view(5, 1)
	joining.Counted = false
	views := []View{
		view(1, 0, believes(2, 33), believes(3, 50)), // 3 is exactly on the edge, and 2 is 3 m off
		view(2, 30, believes(1, 0), believes(3, 50)),
		view(3, 50, believes(2, 30), believes(1, 0)),
		view(4, 90, believes(9, 95)), // misses 3, is missed by it, and lists a ghost
		joining,
	}
	var s Scorer
	want := Second{
		Nodes: 4, Components: 2, Connectedness: 0.75, LargestComponent: 0.75, Awareness: 0.5, PairAwareness: 0.75,
		AoINeighbors: 2, EffectiveAoI: 50, GhostsPerNode: 0.25, Drift: 0.5, Unscored: 0.2,
	}
	for range 2 {
		if got := s.Score(views, 50); got != want {
			t.Errorf("\n got %+v\nwant %+v", got, want)
		}
	}
	if !slices.Equal(s.Missing(3), []int{2}) || len(s.Missing(0)) > 0 {
		t.Errorf("node 4 misses %v and node 1 %v", s.Missing(3), s.Missing(0))
	}
}

func TestALinkAcrossAPartitionIsNotLive(t *testing.T) {
	views := []View{view(1, 0, believes(2, 10)), view(2, 10, believes(1, 0))}
	views[1].Side = 1
	if got := new(Scorer).Score(views, 50); got.Connectedness != 0 || got.Components != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAnEmptyMeshIsNotPerfect(t *testing.T) {
	got := new(Scorer).Score(nil, 50)
	if got.Connectedness+got.LargestComponent+got.Awareness+got.PairAwareness != 0 ||
		got.Drift.Known() || got.GhostsPerNode.Known() || got.AoINeighbors.Known() || got.EffectiveAoI.Known() {
		t.Errorf("got %+v", got)
	}
}

func TestNoPairsGiveNoPairAwarenessAndNoDrift(t *testing.T) {
	if got := new(Scorer).Score([]View{view(1, 0), view(2, 100)}, 50); got.PairAwareness.Known() || got.Drift.Known() || got.Awareness != 1 {
		t.Errorf("got %+v", got)
	}
}
