package address

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/quon/quon/node/wire"
)

func FuzzAddress(f *testing.F) {
	var seed []byte
	for _, e := range []string{"192.0.2.1:1", "[2001:db8::1]:2", "10.0.0.1:3"} {
		seed = AppendEndpoint(seed, netip.MustParseAddrPort(e))
	}
	f.Add(seed)
	f.Add(List{{Relay: wire.ID{1}}}.Append(nil))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		routes := Decode(encoded, ScopePublic)
		again := routes.Append(nil)
		if len(again) > wire.MaxAddr || !slices.Equal(routes, Decode(again, ScopePublic)) {
			t.Errorf("%v does not survive encoding", routes)
		}
		for _, r := range routes {
			if ip := r.Endpoint.Addr(); ip.IsPrivate() || ip.IsValid() && !ip.IsGlobalUnicast() {
				t.Errorf("%v passed as public", r)
			}
		}
	})
}
