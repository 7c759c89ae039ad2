package transport

import (
	"maps"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// budgets holds a token bucket for each site. It forgets full ones, so its size follows recent use.
type budgets struct {
	buckets map[netip.Prefix]*rate.Limiter
	sweepAt int
}

func (b *budgets) of(site netip.Prefix, perSecond rate.Limit, burst int) *rate.Limiter {
	if bucket, ok := b.buckets[site]; ok {
		return bucket
	}
	if len(b.buckets) >= b.sweepAt {
		now, kept := time.Now(), map[netip.Prefix]*rate.Limiter{}
		maps.DeleteFunc(b.buckets, func(_ netip.Prefix, bucket *rate.Limiter) bool { return bucket.TokensAt(now) >= float64(burst) })
		maps.Copy(kept, b.buckets) // a map never shrinks
		b.buckets, b.sweepAt = kept, 2*len(kept)+16
	}
	bucket := rate.NewLimiter(perSecond, burst)
	b.buckets[site] = bucket
	return bucket
}

// take takes one token if there is one, and returns how to give it back.
func take(bucket *rate.Limiter) (refund func(), ok bool) {
	return func() { bucket.AllowN(time.Now(), -1) }, bucket.Allow()
}

// tally counts by key, and forgets keys at zero.
type tally[K comparable] map[K]int

func (t *tally[K]) add(key K, n int) {
	if *t == nil {
		*t = tally[K]{}
	}
	if (*t)[key] += n; (*t)[key] == 0 {
		delete(*t, key)
	}
}

// places counts what is held of a limited supply, in all and by site.
type places struct {
	total  int
	bySite tally[netip.Prefix]
}

func (p *places) add(site netip.Prefix, n int) {
	p.total += n
	p.bySite.add(site, n)
}

// withinShare says whether a site that holds so many places may take one more. It may hold half as
// many as are free: a third of them all if it is alone, and fewer the more sites compete, so a few
// sites cannot leave a newcomer with none.
func withinShare(held, free int) bool { return 2*held < free }
