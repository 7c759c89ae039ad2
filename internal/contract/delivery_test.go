package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/quon/quon/node"
)

const oneWay = 40 * time.Millisecond

func near(t *testing.T, test func(t *testing.T, w *world, a, b *player)) {
	t.Helper()
	inWorld(t, oneWay, 1, func(t *testing.T, w *world) { test(t, w, w.add(500, 500), w.add(510, 500)) })
}

func TestMessagesSurviveCrossedDials(t *testing.T) {
	for gap := time.Duration(0); gap < 3*oneWay; gap += oneWay / 4 {
		inWorld(t, oneWay, 1, func(t *testing.T, w *world) {
			var players [2]*player
			for i := range players {
				p := w.launch(node.Point{X: 500, Y: 500}, access{up: line{kbit: 500}}, 1-i)
				var greet sync.Once
				p.onEvent(func(e node.Event) {
					greet.Do(func() {
						for number := range 8 {
							if err := p.Send(e.Peer, numbered(number, node.MaxReliable), node.Reliable); err != nil {
								t.Error(err)
							}
						}
					})
				})
				players[i] = p
				<-time.After(gap)
			}
			a, b := players[0], players[1]
			w.until(10*time.Second, "meeting", func() bool { return a.sees(b) && b.sees(a) })
			for number := 8; number < 23; number++ {
				pass(time.Second)
				a.send(b, number, 100)
				b.send(a, number, 100)
			}
			pass(15 * time.Second)
			for i, p := range players {
				if got := p.received(players[1-i]); !slices.Equal(got, upTo(23)) || p.Stats().Transport.DirectLinks != 1 {
					t.Errorf("dials %v apart: got %v over %d links", gap, got, p.Stats().Transport.DirectLinks)
				}
			}
		})
	}
}

func TestAGapThatCannotBeFilledEndsInALeaveOnBothSides(t *testing.T) {
	for _, size := range []int{1000, node.MaxReliable} {
		near(t, func(t *testing.T, _ *world, a, b *player) {
			a.connect(func(line *access) { line.longest = 500 })
			a.send(b, 0, size)
			a.send(b, 1, 10)
			if pass(5 * time.Second); a.story(b) != "EuL" || b.story(a) != "EL" {
				t.Errorf("with %d B, the sender saw %s and the receiver %s", size, a.story(b), b.story(a))
			}
		})
	}
}

func TestABurstIsRefusedWhereItDoesNotFitAndTheRestArrives(t *testing.T) {
	near(t, func(t *testing.T, w *world, a, b *player) {
		accepted := 0
		for range 40 {
			copies, err := a.Broadcast(numbered(accepted, node.MaxReliable), node.Reliable)
			if accepted += copies; errors.Is(err, node.ErrBacklog) != (copies == 0) {
				t.Fatalf("%d copies, and %v", copies, err)
			}
		}
		if err := a.Send(b.ID(), numbered(99, node.MaxReliable), node.Reliable); accepted != 31 || !errors.Is(err, node.ErrBacklog) {
			t.Fatalf("%d were accepted, and one more gave %v", accepted, err)
		}
		took := w.until(5*time.Second, "delivery", func() bool { return len(b.received(a)) == accepted })
		t.Log("2 MiB took", took)
		a.send(b, accepted, 10)
		pass(time.Second)
		if got := b.received(a); !slices.Equal(got, upTo(accepted+1)) || strings.Contains(a.story(b)+b.story(a), "L") {
			t.Errorf("got %v; the two saw %s and %s", got, a.story(b), b.story(a))
		}
	})
}

func TestANeighbourThatTakesLittleOrNothingHoldsUpNobodyElse(t *testing.T) {
	for name, line := range map[string]access{"nothing": {loss: 1}, "little": {down: line{kbit: 64}}} {
		t.Run(name, func(t *testing.T) {
			near(t, func(t *testing.T, w *world, a, healthy *player) {
				slow := w.add(500, 510)
				slow.connect(func(a *access) { *a = line })
				const count = 600
				for number := range count {
					a.broadcast(number, node.MaxReliable/(1+7*line.down.kbit/64))
					pass(125 * time.Millisecond)
				}
				pass(time.Second)
				if got := healthy.received(a); !slices.Equal(got, upTo(count)) || healthy.story(a) != "E"+strings.Repeat("m", count) {
					t.Errorf("got %d of %d", len(got), count)
				}
			})
		})
	}
}

// walkSquare turns every three seconds, calls each at 60 Hz, and returns how far off the watcher was at p95.
func walkSquare(walker, watcher *player, d time.Duration, each func(frame int)) float64 {
	const frameRate = 60
	sides := []node.Point{{X: 5}, {Y: 5}, {X: -5}, {Y: -5}}
	var errs []float64
	for frame := range int(d.Seconds() * frameRate) {
		each(frame)
		at, side := walker.Motion().Pos, sides[frame/(3*frameRate)%len(sides)]
		walker.move(at.X, at.Y, side.X, side.Y)
		n, _ := watcher.neighbor(walker)
		errs = append(errs, n.Position.Dist(at))
		pass(time.Second / frameRate)
	}
	slices.Sort(errs)
	return errs[len(errs)*95/100]
}

func TestPositionsDoNotWaitBehindGameData(t *testing.T) {
	for name, connect := range map[string]func(sender, receiver *access){
		"a 1 Mbit/s uplink":     func(s, _ *access) { s.up.kbit = 1000 },
		"a 128 kbit/s uplink":   func(s, _ *access) { s.up.kbit = 128 },
		"a 256 kbit/s downlink": func(_, r *access) { r.down.kbit = 256 },
	} {
		for _, delivery := range []node.Delivery{node.Reliable, node.Unreliable} {
			t.Run(fmt.Sprint(name, ", delivery ", delivery), func(t *testing.T) {
				near(t, func(t *testing.T, _ *world, a, b *player) {
					a.connect(func(line *access) { connect(line, &b.access) })
					off := walkSquare(a, b, 20*time.Second, func(frame int) {
						switch {
						case delivery == node.Unreliable:
							for range 4 {
								if _, err := a.Broadcast(numbered(frame, node.MaxUnreliable), delivery); err != nil {
									t.Fatal(err)
								}
							}
						case frame == 60:
							for range 16 {
								a.broadcast(frame, node.MaxReliable)
							}
						case frame%3 == 0:
							a.broadcast(frame, 100)
						}
					})
					t.Logf("p95 %.2f m, %d messages", off, len(b.received(a)))
					if off > 2 {
						t.Errorf("positions are %.1f m off at p95", off)
					}
				})
			})
		}
	}
}

func TestOneLargeBroadcastOnASlowUplinkDropsNobody(t *testing.T) {
	for _, kbit := range []int{1000, 128} {
		inWorld(t, oneWay, 1, func(t *testing.T, w *world) {
			a := w.add(500, 500)
			for i := range 15 {
				w.add(490+float64(i), 505)
			}
			a.connect(func(line *access) { line.up.kbit = kbit })
			a.broadcast(0, node.MaxReliable)
			ideal := time.Duration(15*node.MaxReliable*8/kbit) * time.Millisecond
			took := w.until(2*ideal, "delivery", func() bool {
				return !slices.ContainsFunc(w.players[1:], func(p *player) bool { return p.story(a) == "E" })
			})
			t.Logf("%v, against %v for the payload alone", took, ideal)
			for _, p := range w.players[1:] {
				if p.story(a) != "Em" || a.story(p) != "E" {
					t.Errorf("at %d kbit/s, the sender saw %s and a receiver %s", kbit, a.story(p), p.story(a))
				}
			}
		})
	}
}

func TestCloseWaitsWhileMessagesGetThrough(t *testing.T) {
	for seed := range uint64(12) {
		inWorld(t, 100*time.Millisecond, seed, func(t *testing.T, w *world) {
			a, b := w.add(500, 500), w.add(510, 500)
			for _, p := range w.players {
				p.connect(func(line *access) { line.loss = 0.02 })
			}
			for number := range 4 {
				a.broadcast(number, node.MaxReliable)
			}
			start := time.Now()
			err := a.Close()
			t.Log(time.Since(start))
			if pass(time.Second); err != nil || b.story(a) != "EmmmmL" {
				t.Errorf("seed %d: Close gave %v, and the receiver saw %s", seed, err, b.story(a))
			}
		})
	}
}

func TestCloseSaysWhenMessagesAreLeft(t *testing.T) {
	for limit, line := range map[time.Duration]access{5 * time.Second: {loss: 1}, 31 * time.Second: {up: line{kbit: 128}}} {
		near(t, func(t *testing.T, w *world, a, b *player) {
			a.connect(func(a *access) { *a = line })
			for number := range 16 {
				a.broadcast(number, node.MaxReliable)
			}
			start := time.Now()
			if err := a.Close(); err == nil || time.Since(start) > limit {
				t.Errorf("Close gave %v after %v", err, time.Since(start))
			}
			w.until(5*time.Second, "leave", func() bool { return !b.sees(a) })
		})
	}
}

func TestAMessageSentAsAnUnusedLinkClosesArrives(t *testing.T) {
	for wait := time.Duration(0); ; wait += oneWay {
		refused := false
		inWorld(t, oneWay, 1, func(t *testing.T, w *world) {
			a, b := w.add(100, 100), w.add(900, 900)
			w.add(950, 950).move(500, 500, 0, 0) // it comes between the two, who then have no use for their link
			pass(wait)
			err := a.Send(b.ID(), numbered(0, 10), node.Reliable)
			refused = errors.Is(err, node.ErrNotNeighbor)
			if pass(time.Second); (err == nil) != (b.story(a) == "m") {
				t.Errorf("after %v, Send gave %v and the receiver saw %q", wait, err, b.story(a))
			}
		})
		if refused || t.Failed() {
			return
		}
	}
}

func TestAFloodOfUnreliableMessagesDoesNotSilenceLaterOnes(t *testing.T) {
	near(t, func(t *testing.T, _ *world, a, b *player) {
		a.cut(500 * time.Millisecond)
		for number := range 60001 {
			if number == 60000 {
				pass(2 * time.Second)
			}
			if err := a.Send(b.ID(), numbered(number, 16), node.Unreliable); err != nil {
				t.Fatal(err)
			}
		}
		pass(time.Second)
		if got := b.received(a); !slices.Contains(got, 60000) {
			t.Errorf("%d arrived, but not the one after the flood", len(got))
		}
	})
}
