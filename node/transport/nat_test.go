package transport

import "net/netip"

// nat is a router that lets in only answers, and forwarded ports.
type nat struct {
	public    netip.Addr
	inside    netip.Prefix
	randomise bool // a new port for each destination
	out       map[flow]uint16
	in        map[pinhole]netip.AddrPort
}

type flow struct{ from, to netip.AddrPort }

type pinhole struct {
	port uint16
	from netip.AddrPort // zero for a forwarded port
}

func newNAT(public, inside string, randomise bool) *nat {
	return &nat{netip.MustParseAddr(public), netip.MustParsePrefix(inside), randomise, map[flow]uint16{}, map[pinhole]netip.AddrPort{}}
}

func (r *nat) forward(port uint16, to string) {
	r.in[pinhole{port: port}] = netip.MustParseAddrPort(to)
}

func (r *nat) leave(p *packet) {
	f := flow{p.from, p.to}
	if r.out[f] == 0 {
		if r.out[f] = p.from.Port(); r.randomise {
			r.out[f] = uint16(20000 + 7*len(r.out))
		}
		r.in[pinhole{r.out[f], p.to}] = p.from
	}
	p.from = netip.AddrPortFrom(r.public, r.out[f])
}

func (r *nat) enter(p *packet) (ok bool) {
	port := p.to.Port()
	if p.to, ok = r.in[pinhole{port, p.from}]; !ok {
		p.to, ok = r.in[pinhole{port: port}]
	}
	return ok
}

// behind returns a fakeNet route through routers.
func behind(routers ...*nat) func(*packet) bool {
	return func(p *packet) bool {
		for _, r := range routers {
			from, to := r.inside.Contains(p.from.Addr()), r.inside.Contains(p.to.Addr())
			if to {
				return from
			}
			if from {
				r.leave(p)
			}
		}
		for _, r := range routers {
			if p.to.Addr() == r.public {
				return r.enter(p)
			}
		}
		return true
	}
}
