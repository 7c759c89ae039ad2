package transport

import (
	"bytes"
	"testing"

	"github.com/quon/quon/node/wire"
)

func FuzzGreeting(f *testing.F) {
	f.Add(greeting{flags: flagKeyed, mesh: "quon", proof: make([]byte, proofSize), claims: addrOf("192.0.2.1:1")}.encode())
	f.Fuzz(func(t *testing.T, encoded []byte) {
		if h, err := parseGreeting(encoded); err == nil {
			if again, err := parseGreeting(h.encode()); err != nil || !bytes.Equal(again.encode(), h.encode()) {
				t.Errorf("%+v became %+v, %v", h, again, err)
			}
		}
	})
}

func FuzzFrames(f *testing.F) {
	f.Add(appendFrame(appendFrame(nil, frameGreeting, []byte{1}), frameReliable, make([]byte, 300)))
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

func FuzzJoin(f *testing.F) {
	f.Add("seed.example:4001")
	f.Add("/ip6/::1/udp/4001/quic-v1/p2p/" + wire.ID{1}.String())
	f.Fuzz(func(t *testing.T, text string) {
		if join, err := parseJoin(text); err == nil && (join.host == "" || join.port == 0) {
			t.Errorf("%q gave %+v", text, join)
		}
	})
}
