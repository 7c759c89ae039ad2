package quota

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

func TestFullBucketsAreForgottenAndOthersKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Buckets
		site := func(i int) netip.Prefix {
			return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}), 32)
		}
		slow := b.Of(site(0), 1e-6, 1)
		slow.Allow()
		for i := 1; i < 2000; i++ {
			b.Of(site(i), 1, 1).Allow()
			<-time.After(time.Second)
		}
		if len(b.bySite) > 32 {
			t.Errorf("%d buckets are left", len(b.bySite))
		}
		if b.Of(site(0), 1e-6, 1).Allow() {
			t.Error("an empty bucket was forgotten")
		}
	})
}
