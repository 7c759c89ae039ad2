package workload

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/workload/mobility"
)

// unixNow is a daemon's idea of the time.
const unixNow = 1_800_000_000 * time.Second

func testSpec(profile string) Spec {
	return Spec{Traffic: profile, Mobility: mobility.Spec{Speed: 5}, World: 1000, Seed: 1}
}

// testFactories saves reading the same profile again for each test.
var testFactories = map[Spec]*Factory{}

func newTestFactory(t testing.TB, s Spec) *Factory {
	t.Helper()
	if testFactories[s] == nil {
		testFactories[s] = freshFactory(t, s)
	}
	return testFactories[s]
}

func freshFactory(t testing.TB, s Spec) *Factory {
	t.Helper()
	factory, err := NewFactory(s)
	if err != nil {
		t.Fatal(err)
	}
	return factory
}

// sent is a message that a recorder was given; to is zero for a broadcast.
type sent struct {
	at       time.Duration
	to       [32]byte
	data     []byte
	reliable bool
}

// recorder is an avatar with one listener that keeps all it is told.
type recorder struct {
	now        time.Duration
	moveTimes  []time.Duration
	moves      []geom.Motion
	sent       []sent
	activities []string
	// refusal is its answer to a send, and err what play was told.
	refusal, err error
}

func (r *recorder) Move(pos, vel geom.Point) error {
	r.moveTimes, r.moves = append(r.moveTimes, r.now), append(r.moves, geom.Motion{Pos: pos, Vel: vel})
	return nil
}

func (r *recorder) Broadcast(data []byte, reliable bool) (int, error) {
	if err := r.Send([32]byte{}, data, reliable); err != nil {
		return 0, err
	}
	return 1, nil
}

func (r *recorder) Send(to [32]byte, data []byte, reliable bool) error {
	if r.refusal == nil {
		r.sent = append(r.sent, sent{r.now, to, slices.Clone(data), reliable})
	}
	return r.refusal
}

func (r *recorder) SetActivity(name string) error {
	r.activities = append(r.activities, name)
	return nil
}

// play calls the player exactly when it asks, for a length of time.
func (r *recorder) play(p *Player, length time.Duration) *recorder {
	for end := r.now + length; r.now < end; {
		var err error
		r.now, err = p.Advance(r.now, r)
		r.err = errors.Join(r.err, err)
	}
	return r
}

// idealMesh is an overlay with no faults: once a second it shows each player those within the AoI, and it
// delivers to them at once.
type idealMesh struct {
	now   time.Duration
	nodes []*idealNode
}

type idealNode struct {
	mesh   *idealMesh
	id     [32]byte
	player *Player
	pos    geom.Point
	view   []*idealNode
}

// newIdealMesh takes its players from two factories, as if from two processes.
func newIdealMesh(t testing.TB, s Spec, players int) *idealMesh {
	m := &idealMesh{now: unixNow}
	factories := []*Factory{newTestFactory(t, s), freshFactory(t, s)}
	for i := range players {
		player := factories[i%len(factories)].Player(i, s.Seed<<32+uint64(i), m.now)
		m.nodes = append(m.nodes, &idealNode{mesh: m, id: [32]byte{1, byte(i), byte(i >> 8)}, player: player})
	}
	return m
}

func (m *idealMesh) run(length time.Duration) {
	for end := m.now + length; m.now < end; m.now += time.Second {
		for _, n := range m.nodes {
			n.pos = n.player.Motion(m.now).Pos
		}
		for _, n := range m.nodes {
			n.look()
		}
		for _, n := range m.nodes {
			if _, err := n.player.Advance(m.now, n); err != nil {
				panic(err)
			}
		}
	}
}

func (m *idealMesh) takeTallies() (all Tallies) {
	for _, n := range m.nodes {
		all.Merge(n.player.TakeTallies())
	}
	return all
}

func (n *idealNode) sees(other *idealNode) bool {
	return other != n && other.pos.Dist2(n.pos) <= protocol.DefaultAoI*protocol.DefaultAoI
}

func (n *idealNode) look() {
	for _, other := range n.view {
		if !n.sees(other) {
			n.player.Leave(other.id)
		}
	}
	n.view = n.view[:0]
	for _, other := range n.mesh.nodes {
		if n.sees(other) {
			n.player.Enter(other.id)
			n.view = append(n.view, other)
		}
	}
}

func (n *idealNode) Move(_, _ geom.Point) error { return nil }
func (n *idealNode) SetActivity(string) error   { return nil }

func (n *idealNode) Broadcast(data []byte, reliable bool) (int, error) {
	for _, other := range n.view {
		other.player.Receive(n.mesh.now, Message{From: n.id, Data: data, Reliable: reliable})
	}
	return len(n.view), nil
}

func (n *idealNode) Send(to [32]byte, data []byte, reliable bool) error {
	i := slices.IndexFunc(n.view, func(other *idealNode) bool { return other.id == to })
	n.view[i].player.Receive(n.mesh.now, Message{From: n.id, Data: data, Reliable: reliable})
	return nil
}
