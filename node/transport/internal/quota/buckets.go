package quota

import (
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// Buckets holds a token bucket for each site. It forgets full ones, so its size follows recent use.
type Buckets struct {
	bySite  map[netip.Prefix]*rate.Limiter
	sweepAt int // the size at which to look for full ones
}

// Of returns a site's bucket. Every call must give the same rate and burst.
func (b *Buckets) Of(site netip.Prefix, perSecond rate.Limit, burst int) *rate.Limiter {
	if bucket, ok := b.bySite[site]; ok {
		return bucket
	}
	if len(b.bySite) >= b.sweepAt {
		b.forgetFull()
	}
	bucket := rate.NewLimiter(perSecond, burst)
	b.bySite[site] = bucket
	return bucket
}

func (b *Buckets) forgetFull() {
	now := time.Now()
	kept := map[netip.Prefix]*rate.Limiter{} // a new map, since one never shrinks
	for site, bucket := range b.bySite {
		if bucket.TokensAt(now) < float64(bucket.Burst()) {
			kept[site] = bucket
		}
	}
	b.bySite = kept
	b.sweepAt = 2*len(kept) + 16
}

// Take takes one token if there is one, and returns how to give it back.
func Take(bucket *rate.Limiter) (refund func(), ok bool) {
	return func() { bucket.AllowN(time.Now(), -1) }, bucket.Allow()
}
