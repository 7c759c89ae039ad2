package transport

import (
	"net/netip"
	"sync"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

// pins holds the identity that the operator named for an address. No other is spoken to there, whether
// as a seed, a relay or a neighbour, and whichever end dials.
type pins struct {
	mu  sync.Mutex
	ids map[netip.AddrPort]wire.ID // never the zero ID; an entry is never removed
}

func newPins() *pins { return &pins{ids: map[netip.AddrPort]wire.ID{}} }

func (p *pins) add(id wire.ID, routes address.List) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range routes {
		if id != anyone && !r.Relayed() {
			p.ids[r.Endpoint] = id
		}
	}
}

// narrow returns the identity to demand at an address, given the one that is wanted.
func (p *pins) narrow(at netip.AddrPort, want wire.ID) (wire.ID, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pinned, ok := p.ids[at]
	switch {
	case !ok:
		return want, nil
	case want == anyone || want == pinned:
		return pinned, nil
	default:
		return anyone, &IdentityError{At: at, Want: pinned, Got: want}
	}
}
