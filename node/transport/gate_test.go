package transport

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"testing"
	"time"
)

// repeat starts work so many times a second, until the test ends.
func repeat(t *testing.T, perSecond int, work func(context.Context)) {
	ctx := t.Context()
	go func() {
		for pause(ctx.Done(), time.Second/time.Duration(perSecond)) {
			go work(ctx)
		}
	}()
}

// crowdJoins has players dial the seed together from one address, and returns how many were refused.
func crowdJoins(t *testing.T, n *fakeNet, seed *player, count int) int {
	var dials sync.WaitGroup
	refusals := make(chan error, count)
	for i := range count {
		p := n.player(t, fmt.Sprint("203.0.113.7:", 5000+i), Config{MeshKey: seed.config.MeshKey})
		dials.Go(func() {
			if _, err := p.try(seed.target(), true); err != nil {
				refusals <- err
			}
		})
		pass(time.Millisecond)
	}
	dials.Wait()
	return len(refusals)
}

// shakeHands opens connections to the seed and says nothing on them.
func (p *player) shakeHands(t *testing.T, seed *player, perSecond int) {
	repeat(t, perSecond, func(ctx context.Context) {
		_, _ = p.dialDirect(ctx, seed.ID(), seed.LocalAddr(), true, quicConfig(1)) // most are refused
	})
}

// onlyInitials passes no packet from the given addresses but a handshake's first.
func onlyInitials(from netip.Prefix) func(*packet) bool {
	return func(p *packet) bool {
		header, ok := parseLongHeader(p.data)
		return !from.Contains(p.from.Addr()) || hasLongHeader(p.data) && ok && header.initial
	}
}

func TestUnfinishedHandshakesFromOneAddressLeaveRoomForFiftyPlayersFromAnother(t *testing.T) {
	onFakeNet(t, func(t *testing.T, n *fakeNet) {
		seed := n.player(t, seedAddr, Config{MeshKey: "secret"})
		n.setRoute(onlyInitials(netip.MustParsePrefix("198.51.100.0/24")))
		n.player(t, numbered(0), Config{}).shakeHands(t, seed, 90)
		pass(4 * time.Second)
		if refused := crowdJoins(t, n, seed, 50); refused > 0 {
			t.Errorf("%d of 50 members were refused", refused)
		}
	})
}

func TestForgedHandshakesLeaveRoomForTheAddressesThatTheyName(t *testing.T) {
	for name, forged := range map[string]func(int) string{
		"the members' own": func(i int) string { return fmt.Sprint("203.0.113.7:", 10000+i) },
		"many":             func(i int) string { return emptyEndpoint(i).String() },
	} {
		onFakeNet(t, func(t *testing.T, n *fakeNet) {
			seed := n.player(t, seedAddr, Config{MeshKey: "secret"})
			forger := n.player(t, numbered(0), Config{})
			sent := 0
			n.setRoute(func(p *packet) bool {
				if p.from == forger.LocalAddr() {
					sent++
					p.from = netip.MustParseAddrPort(forged(sent))
				}
				return true
			})
			forger.shakeHands(t, seed, 200)
			pass(2 * time.Second)
			if refused := crowdJoins(t, n, seed, 20); refused > 0 {
				t.Errorf("with %s forged, %d of 20 members were refused", name, refused)
			}
		})
	}
}

func TestSilentConnectionsFromSeveralAddressesLeaveRoomForMembers(t *testing.T) {
	onFakeNet(t, func(t *testing.T, n *fakeNet) {
		seed := n.player(t, seedAddr, Config{MeshKey: "secret"})
		for i := range 6 {
			n.player(t, numbered(i), Config{}).shakeHands(t, seed, 60)
		}
		pass(4 * time.Second)
		if refused := crowdJoins(t, n, seed, 10); refused > 0 {
			t.Errorf("%d of 10 members were refused", refused)
		}
	})
}

func TestAHelloIsDueFiveSecondsAfterTheHandshakeEvenIfItsStreamOpensLate(t *testing.T) {
	onFakeNet(t, func(t *testing.T, n *fakeNet) {
		seed := n.player(t, seedAddr, Config{})
		p := n.player(t, numbered(0), Config{}).open(seed).path
		pass(4 * time.Second)
		if _, err := p.Write([]byte{0x80}); err != nil {
			t.Fatal(err)
		}
		pass(time.Second + 2*rtt)
		if p.direct().Context().Err() == nil {
			t.Error("the connection was kept")
		}
	})
}

func TestAnOutsiderGetsFewHandshakesAndIsForgivenAfterTenSeconds(t *testing.T) {
	onFakeNet(t, func(t *testing.T, n *fakeNet) {
		seed := n.player(t, seedAddr, Config{MeshKey: "secret"})
		outsider := n.player(t, "203.0.113.7:4001", Config{})
		var dials sync.WaitGroup
		for range 500 {
			dials.Go(func() { _, _ = outsider.Probe(t.Context(), seed.target()) })
			pass(18 * time.Millisecond)
		}
		dials.Wait()
		if got := seed.Stats().Drops[DropRefused]; got != 86 {
			t.Errorf("500 dials in 9 s got %d handshakes, want a third of 256", got)
		}
		pass(10 * time.Second)
		if refused := crowdJoins(t, n, seed, 50); refused > 0 {
			t.Errorf("later, %d of 50 members at that address were refused", refused)
		}
	})
}

func TestOutsidersTogetherGetNoMoreHandshakesThanTheGateHolds(t *testing.T) {
	onFakeNet(t, func(t *testing.T, n *fakeNet) {
		seed := n.player(t, seedAddr, Config{MeshKey: "secret"})
		for i := range 20 {
			outsider := n.player(t, numbered(i), Config{})
			repeat(t, 3, func(ctx context.Context) { _, _ = outsider.Probe(ctx, seed.target()) })
			pass(10 * time.Millisecond)
		}
		pass(9 * time.Second)
		if got := seed.Stats().Drops[DropRefused]; got < 200 || got > maxHandshakes {
			t.Errorf("20 outsiders got %d handshakes in 9 s", got)
		}
	})
}

func TestRefusedDialsOverLoopbackHoldNoPlace(t *testing.T) {
	onFakeNet(t, func(t *testing.T, _ *fakeNet) {
		var g gate
		for i := range 2 * maxHandshakes {
			ctx, refuse := context.WithCancel(t.Context())
			entry := g.enter(ctx, netip.MustParseAddrPort("127.0.0.1:5000"))
			refuse()
			if entry == nil {
				t.Fatalf("dial %d found no place", i)
			}
			pass(time.Millisecond)
		}
	})
}

func TestOneAddressGetsAHundredHandshakesASecondAfterItsBurst(t *testing.T) {
	onFakeNet(t, func(t *testing.T, _ *fakeNet) {
		var g gate
		for _, want := range []int{256, 100} {
			got := 0
			for range 300 {
				ctx, leave := context.WithCancel(t.Context())
				if entry := g.enter(ctx, netip.MustParseAddrPort(numbered(0))); entry != nil {
					entry.admit()
					got++
				}
				leave()
				pass(0)
			}
			if got != want {
				t.Errorf("%d got in at once, want %d", got, want)
			}
			pass(time.Second)
		}
	})
}

func TestRelayedLinksCountAgainstTheRelaysAddress(t *testing.T) {
	onInternet(t, Config{}, func(t *testing.T, w *internet) {
		w.delay = time.Millisecond
		a, _ := w.join("10.1.0.2:4001")
		b, target := w.join("10.3.0.2:4001")
		target.Addr = address{b.self.ownRelay()}.append(nil)
		// Four to a circuit, which is as many as one may carry.
		for i := range 70 {
			p, _ := w.join(fmt.Sprint("10.3.1.2:", 5000+i))
			for range 4 {
				_, _ = p.try(target, false) // a refusal may come only after the dial
				pass(20 * time.Millisecond)
			}
		}
		if got := b.Stats().RelayedLinks; got != maxInboundPerAddress {
			t.Fatalf("one relay brought %d links, want %d", got, maxInboundPerAddress)
		}
		if _, err := a.try(target, false); err == nil {
			t.Error("one more circuit got its handshake")
		}
		first := next(t, b.ups)
		first.Close()
		pass(5 * time.Second)
		if _, err := a.try(target, false); err != nil {
			t.Errorf("after a link closed, a dial gave %v", err)
		}
	})
}

func TestANodeTakesNoLinkBeyondItsLimitInAll(t *testing.T) {
	onFakeNet(t, func(t *testing.T, n *fakeNet) {
		a := n.player(t, numbered(0), Config{})
		b := n.player(t, numbered(1), Config{})
		l, _ := a.join(b)
		pass(time.Second)
		a.mu.Lock()
		for len(a.links) < maxLinks {
			a.links[a.newLink(l.peer, l.path())] = struct{}{}
		}
		a.mu.Unlock()
		if _, err := a.try(b.target(), true); !errors.Is(err, errTooManyLinks) {
			t.Errorf("one more gave %v", err)
		}
	})
}
