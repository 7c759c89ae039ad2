package contract

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quon/quon/node"
)

const (
	tick      = 50 * time.Millisecond
	playTime  = 40 * time.Second
	walkSpeed = 5
)

// TestRandomSchedulesKeepTheContract draws a few players, their lines and what they do. QUON_TEST_SEEDS sets how often.
func TestRandomSchedulesKeepTheContract(t *testing.T) {
	seeds := uint64(24)
	if text := os.Getenv("QUON_TEST_SEEDS"); text != "" {
		var err error
		if seeds, err = strconv.ParseUint(text, 10, 64); err != nil {
			t.Fatal(err)
		}
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 2))
			oneWay := time.Duration(5+rng.IntN(120)) * time.Millisecond
			inWorld(t, oneWay, seed, func(_ *testing.T, w *world) {
				s := newSchedule(w, rng)
				s.play()
				s.drain()
				s.check()
			})
		})
	}
}

// span is a stretch of the world's time.
type span struct{ from, to time.Duration }

// order is a reliable message that was accepted for one receiver.
type order struct {
	number, size int
	direct       bool
	at           time.Duration
}

// actor is a player, and what the schedule has done with it.
type actor struct {
	*player
	// accepted holds its orders by receiver.
	accepted map[*actor][]order
	// track has its position at each tick, and frames what it showed of the others then.
	track   []node.Point
	frames  [][]node.Neighbor
	outages []span
	// closing runs from the call of Close to its return. It is 0 until the call.
	closing  span
	closeErr error
}

func (a *actor) closed() bool { return a.closing.from > 0 }

type schedule struct {
	*world
	rng    *rand.Rand
	actors []*actor
	loss   float64
	// sizes has that of every message that was accepted, by number.
	sizes   map[int]int
	numbers int
	ticks   []time.Duration
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

// newSchedule starts all players at once, each joining through all the others, so that their dials cross.
func newSchedule(w *world, rng *rand.Rand) *schedule {
	s := &schedule{world: w, rng: rng, loss: pick(rng, 0, 0, 0.02, 0.05, 0.1, 0.2), sizes: map[int]int{}}
	count := 2 + rng.IntN(4)
	for i := range count {
		var others []int
		for j := 1; j < count; j++ {
			others = append(others, (i+j)%count)
		}
		line := access{up: line{kbit: pick(rng, 128, 256, 1000, 10000, 0)}, loss: s.loss}
		s.actors = append(s.actors, &actor{player: w.launch(s.spot(30), line, others...), accepted: map[*actor][]order{}})
	}
	w.t.Logf("%d players, %.0f%% loss", count, 100*s.loss)
	return s
}

// spot is somewhere within a distance, on each axis, of the middle of the world.
func (s *schedule) spot(within float64) node.Point {
	return node.Point{X: 500 + within*(2*s.rng.Float64()-1), Y: 500 + within*(2*s.rng.Float64()-1)}
}

// every is true on average once in a time.
func (s *schedule) every(d time.Duration) bool { return s.rng.Int64N(int64(d)) < int64(tick) }

func (s *schedule) play() {
	for s.now() < playTime {
		for _, a := range s.actors {
			if !a.closed() {
				s.act(a)
			}
		}
		s.record()
	}
}

func (s *schedule) act(a *actor) {
	if s.every(4 * time.Second) {
		at := a.Motion().Pos
		if s.rng.IntN(4) == 0 {
			at = s.spot(pick(s.rng, 30.0, 30, 400))
		}
		way := s.spot(45).Sub(at)
		velocity := way.Scale(pick(s.rng, 0, walkSpeed/way.Len()))
		a.move(at.X, at.Y, velocity.X, velocity.Y)
	}
	if s.every(300 * time.Millisecond) {
		s.burst(a, 1, 4+s.rng.IntN(200), pick(s.rng, node.Reliable, node.Unreliable))
	}
	if s.every(8 * time.Second) {
		size := min(int(math.Exp2(2+15*s.rng.Float64())), node.MaxReliable)
		s.burst(a, 1+s.rng.IntN(pick(s.rng, 3, 3, 10, 50)), size, node.Reliable)
	}
	if s.every(20 * time.Second) {
		s.burst(a, s.rng.IntN(20), 4+s.rng.IntN(node.MaxUnreliable-4), node.Unreliable)
	}
	if s.every(60 * time.Second) {
		outage := time.Duration(1 + s.rng.Int64N(int64(pick(s.rng, 2*time.Second, 2*time.Second, 8*time.Second))))
		a.cut(outage)
		a.outages = append(a.outages, span{s.now(), s.now() + outage})
	}
	if s.every(200*time.Second) && s.now() > 0 {
		s.close(a)
	}
}

func (s *schedule) close(a *actor) {
	a.closing.from = s.now()
	go func() {
		err := a.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		a.closeErr = err
		a.closing.to = s.now()
	}()
}

// burst sends count messages to everyone in view, or to one player.
func (s *schedule) burst(a *actor, count, size int, delivery node.Delivery) {
	to := pick(s.rng, nil, pick(s.rng, s.actors...))
	for range count {
		s.numbers++
		receivers, err := s.offer(a, to, numbered(s.numbers, size), delivery)
		switch {
		case errors.Is(err, node.ErrBacklog):
			s.checkRefusal(a, size)
		case errors.Is(err, node.ErrNotNeighbor):
			if _, listed := a.neighbor(to.player); listed {
				s.t.Errorf("player %d could not send to its neighbour %d", a.index, to.index)
			}
		case err != nil:
			s.t.Fatal(err)
		default:
			s.sizes[s.numbers] = size
			for _, b := range receivers {
				a.accepted[b] = append(a.accepted[b], order{s.numbers, size, to != nil, s.now()})
			}
		}
	}
}

// offer returns those to whom a message is promised. No time passes in it, so no other player can interfere.
func (s *schedule) offer(a, to *actor, data []byte, delivery node.Delivery) (promised []*actor, err error) {
	synctest.Wait()
	if to != nil {
		if err = a.Send(to.ID(), data, delivery); delivery == node.Reliable {
			promised = []*actor{to}
		}
		return promised, err
	}
	copies, err := a.Broadcast(data, delivery)
	if err != nil || delivery == node.Unreliable {
		return nil, err
	}
	for _, b := range s.actors {
		if a.sees(b.player) {
			promised = append(promised, b)
		}
	}
	if copies != len(promised) {
		s.t.Errorf("player %d sent %d copies with %d in view", a.index, copies, len(promised))
	}
	return promised, nil
}

func (s *schedule) record() {
	s.ticks = append(s.ticks, s.now())
	for _, a := range s.actors {
		a.track = append(a.track, a.Motion().Pos)
		a.frames = append(a.frames, a.Neighbors())
	}
	pass(tick)
}

// drain stops the players and waits for their backlogs. Then it ends the loss, so that all can settle.
func (s *schedule) drain() {
	for _, a := range s.actors {
		if at := a.Motion().Pos; !a.closed() {
			a.move(at.X, at.Y, 0, 0)
		}
	}
	for s.busy() {
		if s.record(); s.now() > time.Hour {
			s.t.Fatal("the backlogs never drain")
		}
	}
	for _, a := range s.actors {
		a.connect(func(line *access) { line.loss = 0 })
	}
	for end := s.now() + 30*time.Second; s.now() < end; {
		s.record()
	}
}

func (s *schedule) busy() bool {
	for _, a := range s.actors {
		for _, n := range a.Neighbors() {
			if n.Backlog > 0 {
				return true
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.actors {
		if a.closing.to < a.closing.from {
			return true
		}
	}
	return false
}
