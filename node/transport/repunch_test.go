package transport

import (
	"testing"
	"time"

	"github.com/quon/quon/internal/memnet"
)

func TestALinkTurnsDirectWhenEitherEndLeavesARandomisingNAT(t *testing.T) {
	for _, dialler := range []bool{true, false} {
		onInternet(t, Config{}, func(t *testing.T, w *internet) {
			// The roamer did not join by the relay, and so has no reason of the operator's to believe it.
			roamer := startPlayer(t, w.Network, "10.3.0.2:4001", w.config)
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
			w.routers[2] = memnet.NewNAT("203.0.113.99", "10.3.0.0/16", false)
			w.SetRoute(memnet.Behind(w.routers...))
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
		throughNATs := memnet.Behind(w.routers...)
		lost := 0
		w.SetRoute(func(p *memnet.Packet) bool {
			if p.From != w.seed.LocalAddr() && p.To != w.seed.LocalAddr() {
				lost += len(p.Data)
				return false
			}
			return throughNATs(p)
		})
		ab, _ := a.link(b, target, false)
		pass(5 * time.Minute)
		w.SetRoute(throughNATs)
		if perSecond := lost / 300; perSecond > 250 {
			t.Errorf("both ends spent %d B/s on punching", perSecond)
		}
		pass(5 * time.Minute)
		if ab.Relayed() {
			t.Error("the link is still relayed")
		}
	})
}
