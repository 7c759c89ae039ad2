package memnet

import "net/netip"

// NAT is a home router, which lets in only answers and forwarded ports.
type NAT struct {
	public    netip.Addr
	inside    netip.Prefix
	randomise bool
	out       map[flow]uint16 // the public port of each flow
	in        map[pinhole]netip.AddrPort
}

type flow struct{ from, to netip.AddrPort }

type pinhole struct {
	port uint16
	from netip.AddrPort // zero for a forwarded port
}

// NewNAT returns a router with one public address and a prefix inside. It keeps each sender's port unless it is to
// randomise, and then picks a new one for each destination.
func NewNAT(public, inside string, randomise bool) *NAT {
	return &NAT{netip.MustParseAddr(public), netip.MustParsePrefix(inside), randomise, map[flow]uint16{}, map[pinhole]netip.AddrPort{}}
}

// Forward lets anybody reach an inside address at a public port. Call it before the NAT carries packets.
func (r *NAT) Forward(port uint16, to string) {
	r.in[pinhole{port: port}] = netip.MustParseAddrPort(to)
}

func (r *NAT) leave(p *Packet) {
	f := flow{p.From, p.To}
	if r.out[f] == 0 {
		r.out[f] = p.From.Port()
		if r.randomise {
			r.out[f] = uint16(20000 + 7*len(r.out))
		}
		r.in[pinhole{r.out[f], p.To}] = p.From
	}
	p.From = netip.AddrPortFrom(r.public, r.out[f])
}

func (r *NAT) enter(p *Packet) (ok bool) {
	port := p.To.Port()
	if p.To, ok = r.in[pinhole{port, p.From}]; !ok {
		p.To, ok = r.in[pinhole{port: port}]
	}
	return ok
}

// Behind returns a function for SetRoute that passes all packets through routers.
func Behind(routers ...*NAT) func(*Packet) bool {
	return func(p *Packet) bool {
		for _, r := range routers {
			fromInside := r.inside.Contains(p.From.Addr())
			if r.inside.Contains(p.To.Addr()) {
				return fromInside
			}
			if fromInside {
				r.leave(p)
			}
		}
		for _, r := range routers {
			if p.To.Addr() == r.public {
				return r.enter(p)
			}
		}
		return true
	}
}
