package contract

import (
	"strings"
	"testing"
	"time"

	"github.com/quon/quon/node"
)

func TestGreetingANewcomerCausesNoLeave(t *testing.T) {
	inWorld(t, oneWay, 1, func(t *testing.T, w *world) {
		a, b := w.add(100, 100), w.add(170, 100)
		a.broadcast(0, 10) // to nobody
		a.move(100, 100, 10, 0)
		w.until(5*time.Second, "enter", func() bool { return a.sees(b) })
		a.send(b, 1, 10)
		pass(3 * time.Second)
		a.broadcast(2, 10)
		pass(time.Second)
		if a.story(b) != "E" || b.story(a) != "Emm" {
			t.Errorf("the greeter saw %s, and the newcomer %s", a.story(b), b.story(a))
		}
	})
}

func TestBothSidesSeeALeaveThatOnlyOneMeasured(t *testing.T) {
	for _, broadcasts := range []bool{true, false} {
		inWorld(t, oneWay, 1, func(t *testing.T, w *world) {
			a, b := w.add(100, 100), w.add(140, 100)
			a.broadcast(0, 10)
			pass(200 * time.Millisecond)
			a.cut(350 * time.Millisecond) // so b never hears where a went
			a.move(80, 100, 0, 0)
			pass(400 * time.Millisecond)
			if broadcasts && a.broadcast(1, 10) != 0 {
				t.Fatal("a broadcast went to a player out of view")
			}
			a.move(100, 100, 0, 0)
			pass(1500 * time.Millisecond)
			if a.story(b) != "ELE" || b.story(a) != "EmLE" {
				t.Errorf("the mover saw %s, and the other %s", a.story(b), b.story(a))
			}
		})
	}
}

func TestAPlayerThatMissesABroadcastLearnsOfItAtOnce(t *testing.T) {
	inWorld(t, oneWay, 1, func(t *testing.T, w *world) {
		a, b := w.add(100, 100), w.add(150, 100)
		a.move(95.1, 100, 0, 0)
		pass(time.Second)
		a.move(94.9, 100, 0, 0) // past the edge, by less than is worth a correction
		w.until(time.Second, "leave", func() bool { return !a.sees(b) })
		a.broadcast(0, 10)
		if pass(oneWay); b.story(a) != "EL" {
			t.Errorf("it saw %s", b.story(a))
		}
	})
}

func TestAMessageFromAfarBringsNobodyIntoView(t *testing.T) {
	inWorld(t, oneWay, 1, func(t *testing.T, w *world) {
		a, b := w.add(100, 100), w.add(900, 900)
		a.send(b, 0, 10)
		if pass(time.Second); b.story(a) != "m" || b.sees(a) {
			t.Errorf("it saw %s", b.story(a))
		}
	})
}

func TestAnOutageOfTwoSecondsDropsNobody(t *testing.T) {
	for name, traffic := range map[string]func(a *player){
		"idle":     func(*player) {},
		"chatting": func(a *player) { a.broadcast(0, 20) },
		"loading":  func(a *player) { a.broadcast(0, node.MaxReliable) },
	} {
		t.Run(name, func(t *testing.T) {
			near(t, func(t *testing.T, _ *world, a, b *player) {
				// The pauses sweep the outage across the heartbeats' period.
				for pause := 4 * time.Second; pause < 7*time.Second; pause += 50 * time.Millisecond {
					traffic(a)
					pass(pause % (3 * time.Second))
					a.cut(2 * time.Second)
					traffic(a)
					pass(2*time.Second + pause)
				}
				if stories := a.story(b) + b.story(a); strings.Contains(stories, "L") {
					t.Errorf("%d leaves", strings.Count(stories, "L"))
				}
			})
		})
	}
}

func TestASilentNeighbourShowsItsAgeBeforeItIsDropped(t *testing.T) {
	near(t, func(t *testing.T, w *world, a, b *player) {
		var oldest time.Duration
		watch := func() bool {
			n, listed := a.neighbor(b)
			oldest = max(oldest, n.Age)
			return !listed
		}
		for range 1000 {
			watch()
			pass(20 * time.Millisecond)
		}
		if oldest > 3200*time.Millisecond {
			t.Errorf("a healthy neighbour was %v old", oldest)
		}
		b.Kill()
		if w.until(5*time.Second, "leave", watch); oldest < 4*time.Second {
			t.Errorf("it was dropped at an age of %v", oldest)
		}
	})
}
