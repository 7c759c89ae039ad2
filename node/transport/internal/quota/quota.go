// Package quota keeps count of what each site uses of a limited supply. None of its types has a lock of its own.
package quota

import "net/netip"

// Counts holds a number for each site, and no entry for a site at zero.
type Counts map[netip.Prefix]int

// Add changes a site's number by n.
func (c *Counts) Add(site netip.Prefix, n int) {
	if *c == nil {
		*c = Counts{}
	}
	(*c)[site] += n
	if (*c)[site] == 0 {
		delete(*c, site)
	}
}

// Places counts what is held of a limited supply.
type Places struct {
	Total  int // the sum of BySite
	BySite Counts
}

// Add takes n places for a site, or gives them back if n is negative.
func (p *Places) Add(site netip.Prefix, n int) {
	p.Total += n
	p.BySite.Add(site, n)
}

// WithinShare says whether a site that holds so many places may take one more. It may hold half as
// many as are free: a third of them all if it is alone, and fewer the more sites compete, so a few
// sites cannot leave a newcomer with none.
func WithinShare(held, free int) bool { return 2*held < free }
