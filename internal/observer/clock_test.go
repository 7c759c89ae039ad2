package observer

import (
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

func TestLateSnapshotsAddNoDrift(t *testing.T) {
	var j judge
	r, start := newRoster(), time.Unix(1e9, 0)
	walk := func(node int, at time.Duration) geom.Motion {
		return geom.Motion{Pos: geom.Point{Y: 10 * float64(node)}, Vel: geom.Point{X: 5}}.After(at)
	}
	// Node 1's first round trip looks far too long. Later it is asked late, or its answer is held up, or both.
	for round, held := range []struct{ handshake, request, answer time.Duration }{{5e8, 0, 0}, {0, 3e8, 0}, {0, 0, 3e8}, {0, 2e8, 2e8}} {
		asked := time.Duration(round) * time.Second
		r.nextRound(start.Add(asked))
		for node := range 2 {
			taken := asked + lead + time.Duration(node)*held.request
			s := &wire.Snapshot{
				Serial: r.serial, World: 1000, AoI: 50, Ready: true, Age: taken + time.Duration(node)*time.Hour, Motion: walk(node, taken),
				Neighbors: []wire.SnapshotPeer{{ID: testID(1 - node), Pos: walk(1-node, taken).Pos, Roles: wire.RoleAoI}},
			}
			const oneWay = 40 * time.Millisecond
			r.take(r.enrol(testID(node), maxNodes), s, start.Add(taken+oneWay+time.Duration(node)*held.answer), oneWay+time.Duration(node)*held.handshake)
		}
		if f := j.frame(r, start.Add(asked+time.Second)); round > 0 && (f.Second.Drift > 0.01 || f.Second.AoINeighbors != 1) {
			t.Errorf("held up by %+v: drift is %.3f m with %v neighbours, want none with 1", held, f.Second.Drift, f.Second.AoINeighbors)
		}
	}
}
