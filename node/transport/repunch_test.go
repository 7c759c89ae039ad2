package transport

import (
	"testing"
	"time"
)

func TestALinkTurnsDirectWhenEitherEndLeavesARandomisingNAT(t *testing.T) {
	for _, dialler := range []bool{true, false} {
		onInternet(t, Config{}, func(t *testing.T, w *internet) {
			// The roamer did not join by the relay, and so has no reason of the operator's to believe it.
			roamer := w.player(t, "10.3.0.2:4001", w.config)
			roamer.link(w.seed, w.seed.target(), false)
			pass(5 * time.Second)
			other, target := w.join("10.1.0.2:4001")
			var near, far *Link
			if dialler {
				near, far = roamer.link(other, target, false)
			} else {
				near, far = other.link(roamer, roamer.target(), false)
			}
			pass(150 * time.Second)
			if !near.Relayed() {
				t.Fatal("the link was direct from the start")
			}
			w.routers[2] = newNAT("203.0.113.99", "10.3.0.0/16", false)
			w.setRoute(behind(w.routers...))
			pass(10 * time.Second)
			if near.Relayed() || far.Relayed() {
				t.Errorf("the link is still relayed (the roamer dialled it: %v)", dialler)
			}
		})
	}
}

func TestAPunchThatWasLostIsTriedAgainEverMoreSeldom(t *testing.T) {
	onInternet(t, Config{}, func(t *testing.T, w *internet) {
		a, _ := w.join("10.1.0.2:4001")
		b, target := w.join("10.2.0.2:4001")
		routed := behind(w.routers...)
		lost := 0
		w.setRoute(func(p *packet) bool {
			if p.from != w.seed.LocalAddr() && p.to != w.seed.LocalAddr() {
				lost += len(p.data)
				return false
			}
			return routed(p)
		})
		ab, _ := a.link(b, target, false)
		pass(5 * time.Minute)
		w.setRoute(routed)
		if perSecond := lost / 300; perSecond > 250 {
			t.Errorf("both ends spent %d B/s on punching", perSecond)
		}
		pass(5 * time.Minute)
		if ab.Relayed() {
			t.Error("the link is still relayed")
		}
	})
}
