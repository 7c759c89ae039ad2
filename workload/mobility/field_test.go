package mobility

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/quon/quon/geom"
)

const today = time.Duration(1.8e18)

var walkers = []Spec{
	{Model: Waypoint, Speed: 5}, {Model: Group, Speed: 5, GroupSize: 10}, {Model: Group, Speed: 15, GroupSize: 3},
	{Model: Hotspot, Speed: 5}, {Model: Gathering, Speed: 5}, {Model: Crowd, Speed: 5}, {Model: Erratic, Speed: 5},
}

func fieldOf(t testing.TB, s Spec, world float64) *Field {
	t.Helper()
	f, err := NewField(s, world, 1)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func moversOf(t testing.TB, s Spec, n int) []Mover {
	f := fieldOf(t, s, 1000)
	movers := make([]Mover, n)
	for slot := range movers {
		movers[slot] = f.Mover(slot)
	}
	return movers
}

func meanNeighbors(movers []Mover, now time.Duration) float64 {
	pos, pairs := make([]geom.Point, len(movers)), 0
	for i, m := range movers {
		pos[i] = m.At(now).Pos
		for _, other := range pos[:i] {
			if other.Dist2(pos[i]) <= 50*50 {
				pairs += 2
			}
		}
	}
	return float64(pairs) / float64(len(movers))
}

// checkWalk follows m through several blocks and checkpoints.
func checkWalk(t *testing.T, m Mover, start time.Duration, world, speed float64) {
	t.Helper()
	const tick, ticks = 50 * time.Millisecond, 30000
	last, slow := m.At(start), 0
	for i := 1; i <= ticks; i++ {
		now := m.At(start + time.Duration(i)*tick)
		if !now.Pos.Inside(world) || now.Pos.Dist(last.Pos) > speed*tick.Seconds()*1.0001 {
			t.Fatalf("tick %d: from %v to %v", i, last, now)
		}
		if now.Vel == last.Vel && now.Pos.Dist(last.After(tick).Pos) > 1e-6 {
			t.Fatalf("tick %d: %v does not lead to %v", i, last, now)
		}
		if math.Abs(now.Vel.Len()/speed-1) > 1e-4 {
			slow++
		}
		last = now
	}
	// Only a group that brushes the world's edge loses part of a step.
	if slow > ticks/1000 {
		t.Errorf("off full speed in %d of %d ticks", slow, ticks)
	}
}

func TestWalkersMoveContinuouslyAtFullSpeed(t *testing.T) {
	for _, s := range walkers {
		t.Run(s.Model, func(t *testing.T) {
			f := fieldOf(t, s, 200)
			checkWalk(t, f.Mover(0), 0, 200, s.Speed)
			checkWalk(t, f.Mover(17), today, 200, s.Speed)
		})
	}
}

func TestProcessesAgreeWheneverTheyStart(t *testing.T) {
	for _, s := range walkers {
		early := fieldOf(t, s, 300).Mover(2)
		for i := range time.Duration(2500) {
			now := today + i*time.Second
			if want := early.At(now); i%97 == 0 {
				if got := fieldOf(t, s, 300).Mover(2).At(now); got != want {
					t.Fatalf("%s after %d s: a new process has %v, the old one %v", s.Model, i, got, want)
				}
			}
		}
	}
}

func TestMembersMayBeAskedAtTheirOwnPace(t *testing.T) {
	s := Spec{Speed: 5, GroupSize: 4}
	var wg sync.WaitGroup
	for slot, m := range moversOf(t, s, 4) {
		alone := fieldOf(t, s, 1000).Mover(slot)
		wg.Go(func() {
			for now := time.Duration(0); now < time.Minute; now += time.Duration(slot+1) * 300 * time.Millisecond {
				if got, want := m.At(now), alone.At(now); got != want {
					t.Errorf("slot %d at %v: %v, want %v", slot, now, got, want)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestExtremeSpecsStayInsideTheWorld(t *testing.T) {
	for _, s := range walkers {
		for _, world := range []float64{minWorld, maxWorld} {
			for _, s.Speed = range []float64{0, minSpeed, MaxSpeed} {
				m := fieldOf(t, s, world).Mover(1)
				for _, now := range []time.Duration{-time.Second, 0, time.Second, today, today + time.Second} {
					if at := m.At(now); !at.Pos.Inside(world) || !(at.Vel.Len() <= s.Speed*1.001) {
						t.Errorf("%+v in a world of %v at %v: %v", s, world, now, at)
					}
				}
			}
		}
	}
}

func TestDensityOfEachModel(t *testing.T) {
	for _, c := range []struct {
		model     string
		at        time.Duration
		low, high float64
	}{
		{None, 0, 3.3, 4.2}, {Waypoint, 0, 4.7, 6}, {Waypoint, today, 4.7, 6}, {Erratic, 0, 4.7, 6},
		{Hotspot, 0, 30, 90}, {Hotspot, today, 30, 90},
		{Gathering, 0, 3.3, 4.2}, {Gathering, 150 * time.Second, 499, 499}, {Crowd, 0, 499, 499}, {Spot, 0, 499, 499},
	} {
		if got := meanNeighbors(moversOf(t, Spec{Model: c.model, Speed: 5}, 500), c.at); got < c.low || got > c.high {
			t.Errorf("%s at %v: %.1f neighbours, want %v to %v", c.model, c.at, got, c.low, c.high)
		}
	}
}

func TestErraticPlayersTurnAboutOnceASecond(t *testing.T) {
	m := moversOf(t, Spec{Model: Erratic, Speed: 5}, 1)[0]
	last, sharp := m.At(0), 0
	for now := time.Duration(0); now < 1000*time.Second; now += 100 * time.Millisecond {
		at := m.At(now)
		if at.Vel.Dist(last.Vel) > 1 {
			sharp++
		}
		last = at
	}
	if sharp < 800 || sharp > 1200 {
		t.Errorf("%d turns in 1000 s", sharp)
	}
}

func TestTeleportedPlayersWalkOnFromTheNewPlace(t *testing.T) {
	f := fieldOf(t, Spec{Speed: 5}, 200)
	m := f.Mover(3)
	for _, to := range []geom.Point{{X: 0.1, Y: 200}, {X: 190, Y: 3}} {
		m = f.Teleported(m, today, to)
		if got := m.At(today).Pos; got != to {
			t.Errorf("arrived at %v, want %v", got, to)
		}
		checkWalk(t, m, today, 200, 5)
	}
}

func TestBadSpecsNameTheCause(t *testing.T) {
	for want, s := range map[string]Spec{
		"unknown movement model": {Model: "fly"}, "speed NaN": {Speed: math.NaN()}, "speed -1": {Speed: -1},
		"group size 501": {GroupSize: 501}, "needs the movement model group": {Model: Erratic, GroupSize: 2},
		"needs a file": {Model: Replay}, "needs the model replay": {Model: Waypoint, File: "a.csv"},
		"radius -1": {Radius: -1}, "hotspots": {Hotspots: -1}, "scale": {Scale: -1}, "jump speed": {JumpSpeed: -1},
		"world size 0": {},
	} {
		if _, err := NewField(s, 0, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: error %v, want %q", s, err, want)
		}
	}
}

func BenchmarkAt(b *testing.B) {
	for _, s := range append(walkers, Spec{Model: Group, Speed: 5, GroupSize: 40}) {
		b.Run(fmt.Sprint(s.Model, s.GroupSize), func(b *testing.B) {
			movers := moversOf(b, s, 120)
			for i := 0; b.Loop(); i++ {
				movers[i%120].At(today + time.Duration(i/120)*stepTime)
			}
		})
	}
}
