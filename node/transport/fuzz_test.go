package transport

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/node/wire"
)

func FuzzAddress(f *testing.F) {
	f.Add([]byte(addrOf("192.0.2.1:1", "[2001:db8::1]:2", "10.0.0.1:3")))
	f.Add(address{{relay: wire.ID{1}}}.append(nil))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		routes := address(nil).appendUsable(encoded, scopePublic)
		again := routes.append(nil)
		if len(again) > wire.MaxAddr || !slices.Equal(routes, address(nil).appendUsable(again, scopePublic)) {
			t.Errorf("%v does not survive encoding", routes)
		}
		for _, r := range routes {
			if ip := r.endpoint.Addr(); ip.IsPrivate() || ip.IsValid() && !ip.IsGlobalUnicast() {
				t.Errorf("%v passed as public", r)
			}
		}
	})
}

func FuzzHello(f *testing.F) {
	f.Add(hello{flags: flagKeyed, mesh: "quon", proof: make([]byte, proofSize), claims: addrOf("192.0.2.1:1")}.encode())
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if h, err := parseHello(encoded); err == nil {
			if again, err := parseHello(h.encode()); err != nil || !bytes.Equal(again.encode(), h.encode()) {
				t.Errorf("%+v became %+v, %v", h, again, err)
			}
		}
	})
}

func FuzzFrames(f *testing.F) {
	f.Add(appendFrame(appendFrame(nil, frameHello, []byte{1}), frameReliable, make([]byte, 300)))
	f.Fuzz(func(t *testing.T, stream []byte) {
		for frames := newFrameReader(bytes.NewReader(stream)); ; {
			_, body, err := frames.next()
			if err != nil {
				return
			}
			if len(body) > wire.MaxMessage || !bytes.Contains(stream, body) {
				t.Fatalf("a body of %d bytes is not from the stream", len(body))
			}
		}
	})
}

func FuzzThinner(f *testing.F) {
	f.Add([]byte{0xc0, 0, 0, 0, 1, 4, 1, 2, 3, 4, 4, 5, 6, 7, 8, 0, 1, 9, 0xe0})
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if opensConnection(datagram) && !hasLongHeader(datagram) {
			t.Error("a packet with a short header opened a connection")
		}
		thin := thinner{flights: map[uint32]flight{}}
		if kept := thin.thin(datagram, time.Time{}); !bytes.Equal(kept, datagram) {
			t.Errorf("a connection's first datagram was cut to %d bytes", len(kept))
		}
	})
}

func FuzzJoin(f *testing.F) {
	f.Add("seed.example:4001")
	f.Add("/ip6/::1/udp/4001/quic-v1/p2p/" + wire.ID{1}.String())
	f.Fuzz(func(t *testing.T, text string) {
		if join, err := parseJoin(text); err == nil && (join.host == "" || join.port == 0) {
			t.Errorf("%q gave %+v", text, join)
		}
	})
}
