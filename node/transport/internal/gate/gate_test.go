package gate

import (
	"context"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

// pass lets virtual time go by.
func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func TestRefusedDialsOverLoopbackHoldNoPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g Gate
		for i := range 2 * MaxHandshakes {
			ctx, refuse := context.WithCancel(t.Context())
			entry := g.Enter(ctx, netip.MustParseAddrPort("127.0.0.1:5000"))
			refuse()
			if entry == nil {
				t.Fatalf("dial %d found no place", i)
			}
			pass(time.Millisecond)
		}
	})
}

func TestOneAddressGetsAHundredHandshakesASecondAfterItsBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g Gate
		for _, want := range []int{256, 100} {
			got := 0
			for range 300 {
				ctx, leave := context.WithCancel(t.Context())
				if entry := g.Enter(ctx, netip.MustParseAddrPort("192.0.2.1:4001")); entry != nil {
					entry.Admit()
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

func TestAddressesThatComeAndGoLeaveNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g Gate
		for i := range 2000 {
			ctx, leave := context.WithCancel(t.Context())
			ticket := g.Enter(ctx, netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}), 4001))
			if i%2 == 0 {
				ticket.Admit()
			}
			leave()
			pass(time.Second)
		}
		pass(failedHandshakeTime)
		if g.open.Total+len(g.open.BySite)+g.handshaking.Total+len(g.handshaking.BySite) != 0 {
			t.Errorf("%+v and %+v are left", g.open, g.handshaking)
		}
	})
}
