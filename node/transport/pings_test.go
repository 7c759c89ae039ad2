package transport

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/quon/quon/internal/memnet"
	"github.com/quon/quon/node/transport/internal/filter"
)

// chat sends a datagram each way four times a second, and returns the packets that a datagram cost.
func chat(n *memnet.Network, near, far *Link, duration time.Duration) float64 {
	n.TakeLog()
	sent := 0
	for end := time.Now().Add(duration); time.Now().Before(end); sent += 2 {
		near.Send(make([]byte, 16), false)
		pass(125 * time.Millisecond)
		far.Send(make([]byte, 16), false)
		pass(125 * time.Millisecond)
	}
	return float64(len(n.TakeLog())) / float64(sent)
}

func TestOverdueAcknowledgementsAddFewPackets(t *testing.T) {
	onMemnet(t, func(t *testing.T, n *memnet.Network) {
		n.SetDelay(time.Millisecond)
		a := startPlayer(t, n, "192.0.2.1:4001", Config{})
		b := startPlayer(t, n, "192.0.2.2:4001", Config{})
		near, far := a.join(b)
		chat(n, near, far, 5*time.Second)

		n.SetRoute(func(*memnet.Packet) bool { return false })
		for range 40 {
			near.Send(make([]byte, 16), false)
			pass(100 * time.Millisecond)
		}
		for range 3 * filter.PingBurst {
			_, _ = a.socket.WriteTo(make([]byte, filter.PingSize), b.socket.LocalAddr())
		}
		pings := 0
		for _, p := range n.TakeLog() {
			if len(p.Data) == filter.PingSize && p.From == a.LocalAddr() {
				pings++
			}
		}
		if most := filter.PingBurst + 40/filter.PacketsPerPing + 1; pings < filter.PingBurst || pings > most || a.Stats().Drops[DropPingBudget] == 0 {
			t.Errorf("%d pings went, want %d to %d; drops are %v", pings, filter.PingBurst, most, a.Stats().Drops)
		}

		n.SetRoute(nil)
		near.Send([]byte("still there"), true)
		for !next(t, b.messages).reliable {
			continue
		}
		if packets := chat(n, near, far, 10*time.Second); packets > 2.1 {
			t.Errorf("a datagram costs %.2f packets once the path is back, want 2", packets)
		}
	})
}

func TestOrdinaryLossStaysWithinThePingBudget(t *testing.T) {
	onMemnet(t, func(t *testing.T, n *memnet.Network) {
		a := startPlayer(t, n, "192.0.2.1:4001", Config{})
		b := startPlayer(t, n, "192.0.2.2:4001", Config{})
		near, far := a.join(b)
		rng := rand.New(rand.NewPCG(1, 2))
		n.SetRoute(func(*memnet.Packet) bool { return rng.Float64() > 0.03 })
		chat(n, near, far, 2*time.Minute)
		if _, lost := near.Quality(); lost == 0 || a.Stats().Drops[DropPingBudget] > 0 {
			t.Errorf("%d losses were seen and %d pings held back, want some and none", lost, a.Stats().Drops[DropPingBudget])
		}
	})
}
