package web

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/httpguard"
	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node/wire"
)

func testID(i int) (id wire.ID) {
	binary.BigEndian.PutUint32(id[28:], uint32(i+1))
	return id
}

func testKey(i int) string { id := testID(i).String(); return id[len(id)-keyLength:] }

func scored(views []score.View) score.Frame {
	f := score.Frame{World: 1000, AoI: 50, Views: views, Scorer: &score.Scorer{}}
	f.Second = f.Scorer.Score(views, f.AoI)
	return f
}

// smallFrame has node 0 bound to 1, missing 2, and listing the unreachable 4 and the departed 9.
func smallFrame() score.Frame {
	f := scored([]score.View{
		{ID: testID(0), Pos: geom.Point{X: 100, Y: 100.25}, Counted: true, Activity: "raiding", EffectiveAoI: 40, Neighbors: []score.Belief{
			{ID: testID(1), Roles: wire.RoleAoI | wire.RoleBinding}, {ID: testID(4), Roles: wire.RoleSoft}, {ID: testID(9), Roles: wire.RoleAoI},
		}},
		{ID: testID(1), Pos: geom.Point{X: 140, Y: 100}, Counted: true, Activity: "raiding", Neighbors: []score.Belief{{ID: testID(0), Roles: wire.RoleBinding}}},
		{ID: testID(2), Pos: geom.Point{X: 60, Y: 100}, Counted: true, Side: 1, Neighbors: []score.Belief{{ID: testID(0), Roles: wire.RoleBinding}}},
		{ID: testID(3), Pos: geom.Point{X: 900, Y: 900}},
	})
	f.Unreachable = []score.Unreachable{{ID: testID(4), Pos: geom.Point{X: 5, Y: 6}}}
	return f
}

func TestOverviewFlagsNodesAndListsEachBindingOnce(t *testing.T) {
	f := smallFrame()
	o := newScene(&f).overview
	if want := []int{flagMisses, 0, flagCutOff, flagJoining, flagUnreachable}; !slices.Equal(o.Flags, want) {
		t.Errorf("flags %v, want %v", o.Flags, want)
	}
	if want := []int32{0, 1, 2, 0}; !slices.Equal(o.Bindings, want) {
		t.Errorf("bindings %v, want %v", o.Bindings, want)
	}
	if !slices.Equal(o.Centimetres[:2], []int64{10000, 10025}) || o.Activities[o.Activity[1]] != "raiding" || o.Figures.Unreachable != 1 {
		t.Errorf("overview %+v", o)
	}
}

func TestDetailOutlivesTheMemoryOfItsFrame(t *testing.T) {
	f := smallFrame()
	s := newScene(&f)
	clear(f.Views[0].Neighbors)
	slices.Reverse(f.Views)
	f.Scorer.Score(f.Views, 5000)

	want := &detail{
		Key: testKey(0), ID: testID(0), Position: geom.Point{X: 100, Y: 100.25}, Activity: "raiding", AoI: 40, Ghosts: 1,
		Links:   []detailLink{{testKey(1), []string{"aoi", "binding"}}, {testKey(4), []string{"soft"}}},
		Missing: []string{testKey(2)},
	}
	if got := s.detail(testKey(0)); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if !s.detail(testKey(4)).Unreachable || s.detail(testKey(9)) != nil {
		t.Error("node 4 must be unreachable and node 9 unknown")
	}
}

func TestPeersCannotFloodTheLegend(t *testing.T) {
	views := []score.View{{ID: testID(0), Activity: strings.Repeat("x", 500)}}
	for i := range 100 {
		views = append(views, score.View{ID: testID(i + 1), Activity: fmt.Sprint("activity ", i%50)})
	}
	f := scored(views)
	o := newScene(&f).overview
	if len(o.Activities) != maxActivities || o.Activities[o.Activity[0]] != otherActivity || o.Activities[o.Activity[51]] != "activity 0" {
		t.Errorf("activities %q", o.Activities)
	}
}

func TestEmptyMeshHasListsNotNulls(t *testing.T) {
	f := scored(nil)
	if data, err := json.Marshal(newScene(&f).overview); err != nil || strings.Count(string(data), "[]") != 6 {
		t.Errorf("%s, %v", data, err)
	}
}

// crowd gives each node 25 neighbours, four of them binding, as in groups of 20.
func crowd(nodes int) score.Frame {
	rng, side := rand.New(rand.NewPCG(1, 2)), 1000*math.Sqrt(float64(nodes)/500)
	views := make([]score.View, nodes)
	for i := range views {
		views[i] = score.View{ID: testID(i), Pos: geom.Point{X: side * rng.Float64(), Y: side * rng.Float64()}, Counted: true, Activity: "questing"}
		for k := range 25 {
			roles := wire.RoleAoI
			if k < 4 {
				roles |= wire.RoleBinding
			}
			views[i].Neighbors = append(views[i].Neighbors, score.Belief{ID: testID(rng.IntN(nodes)), Roles: roles})
		}
	}
	return scored(views)
}

// BenchmarkFeed times one second of the map, from Publish to the JSON.
func BenchmarkFeed(b *testing.B) {
	for _, nodes := range []int{200, 2000, 20000} {
		f := crowd(nodes)
		b.Run(fmt.Sprintf("nodes=%d/unwatched", nodes), func(b *testing.B) {
			m := NewMap(nil, httpguard.Policy{})
			for b.Loop() {
				m.Publish(f)
			}
		})
		b.Run(fmt.Sprintf("nodes=%d/watched", nodes), func(b *testing.B) {
			m := NewMap(nil, httpguard.Policy{})
			m.addWatcher()
			var data []byte
			for b.Loop() {
				m.Publish(f)
				data, _ = json.Marshal(&m.latest.overview)
			}
			b.ReportMetric(float64(len(data))/1000, "kB/frame")
		})
	}
}
