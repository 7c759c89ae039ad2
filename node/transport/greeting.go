package transport

import (
	"net/netip"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

const proofSize = 16

type greetingFlags byte

const (
	flagKeyed greetingFlags = 1 << iota
	flagObserver
	flagAnnounced // the claims are the operator's, so they outrank what the receiver sees
	flagRelay

	// What a connection is for, if not a link.
	flagCircuits       // a relaySession
	flagReserveRequest // a relay asks the receiver to open one
	flagMove           // to replace the path of a relayed link
	flagProbe          // only to exchange greetings
)

// greeting opens a link's stream in each direction. The dialler speaks first.
//
//	version[1] flags[1] length[1] mesh proof[16, if keyed] endpoint route...
type greeting struct {
	flags    greetingFlags
	mesh     string         // at most MaxMeshName bytes, if it is this node's
	proof    []byte         // proofSize bytes with flagKeyed, and otherwise none
	observed netip.AddrPort // where the sender sees the receiver
	claims   wire.Addr      // how else the sender is reached
}

func (g greeting) has(flag greetingFlags) bool { return g.flags&flag != 0 }

func (g greeting) encode() []byte {
	dst := []byte{wire.Version, byte(g.flags), byte(len(g.mesh))}
	dst = append(append(dst, g.mesh...), g.proof...)
	return append(address.AppendEndpoint(dst, g.observed), g.claims...)
}

func parseGreeting(b []byte) (g greeting, _ error) {
	if len(b) > 0 && b[0] != wire.Version {
		return g, &RefusedError{WrongVersion}
	}
	if len(b) < 3 || len(b) < 3+int(b[2]) {
		return g, errMalformed
	}
	meshEnd := 3 + int(b[2])
	g.flags = greetingFlags(b[1])
	g.mesh = string(b[3:meshEnd])
	b = b[meshEnd:]
	if g.has(flagKeyed) {
		if len(b) < proofSize {
			return g, errMalformed
		}
		g.proof = b[:proofSize]
		b = b[proofSize:]
	}
	var ok bool
	if g.observed, g.claims, ok = address.CutEndpoint(b); !ok || len(g.claims) > wire.MaxAddr {
		return g, errMalformed
	}
	return g, nil
}
