package transport

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"net/netip"

	"github.com/quon/quon/node/wire"
)

const proofSize = 16

type helloFlags byte

const (
	flagKeyed helloFlags = 1 << iota
	flagObserver
	flagAnnounced // the claims are the operator's, so they outrank what the receiver sees
	flagRelay

	// What a connection is for, if not a link.
	flagCircuits // a relaySession
	flagSummons  // a relay asks the receiver to open one
	flagMove     // to replace the path of a relayed link
	flagProbe    // only to exchange hellos
)

// hello opens a link's stream in each direction. The dialler speaks first.
//
//	version[1] flags[1] length[1] mesh proof[16, if keyed] endpoint route...
type hello struct {
	flags    helloFlags
	mesh     string
	proof    []byte
	observed netip.AddrPort // where the sender sees the receiver
	claims   wire.Addr      // how else the sender is reached
}

func (h hello) has(flag helloFlags) bool { return h.flags&flag != 0 }

func (h hello) encode() []byte {
	dst := []byte{wire.Version, byte(h.flags), byte(len(h.mesh))}
	dst = append(append(dst, h.mesh...), h.proof...)
	return append(appendEndpoint(dst, h.observed), h.claims...)
}

func parseHello(b []byte) (h hello, _ error) {
	if len(b) > 0 && b[0] != wire.Version {
		return h, &RefusedError{WrongVersion}
	}
	if len(b) < 3 || len(b) < 3+int(b[2]) {
		return h, errMalformed
	}
	meshEnd := 3 + int(b[2])
	h.flags, h.mesh, b = helloFlags(b[1]), string(b[3:meshEnd]), b[meshEnd:]
	if h.has(flagKeyed) {
		if len(b) < proofSize {
			return h, errMalformed
		}
		h.proof, b = b[:proofSize], b[proofSize:]
	}
	var ok bool
	if h.observed, h.claims, ok = cutEndpoint(b); !ok || len(h.claims) > wire.MaxAddr {
		return h, errMalformed
	}
	return h, nil
}

// helloFor returns this node's hello to the peer on p.
func (t *Transport) helloFor(peer wire.ID, p path) hello {
	h := hello{mesh: t.config.Mesh, observed: p.remote(), claims: t.self.claims(p)}
	if t.config.MeshKey != "" {
		h.flags, h.proof = flagKeyed, t.proof(t.id, peer, p)
	}
	if t.config.Observer {
		h.flags |= flagObserver
	}
	if len(t.config.Announce) > 0 {
		h.flags |= flagAnnounced
	}
	if t.config.Relay {
		h.flags |= flagRelay
	}
	return h
}

// greet writes a hello on a path that is no link. If it fails, it aborts the path.
func (t *Transport) greet(o opened, purpose helloFlags) error {
	h := t.helloFor(o.peer, o.path)
	h.flags |= purpose
	return closeReason(writeFrame(o.path, frameHello, h.encode()))
}

// awaitHello reads and checks the peer's hello. If it fails, it aborts p.
func (t *Transport) awaitHello(ctx context.Context, peer wire.ID, p path) (hello, error) {
	body, err := awaitFrame(ctx, p, frameHello)
	if err != nil {
		return hello{}, err
	}
	h, err := parseHello(body)
	if err == nil {
		err = t.checkHello(h, peer, p)
	}
	if err != nil {
		p.abort(codeFor(err))
	}
	return h, err
}

// checkHello returns a *RefusedError unless the peer on p belongs to this mesh.
func (t *Transport) checkHello(h hello, peer wire.ID, p path) error {
	switch keyed := t.config.MeshKey != ""; {
	case peer == t.id:
		return ErrSelf
	case h.mesh != t.config.Mesh:
		return &RefusedError{WrongMesh}
	case keyed && !h.has(flagKeyed):
		return &RefusedError{KeyNeeded}
	case !keyed && h.has(flagKeyed):
		return &RefusedError{KeyUnexpected}
	case keyed && !hmac.Equal(h.proof, t.proof(peer, t.id, p)):
		return &RefusedError{WrongKey}
	}
	return nil
}

// proof shows that from knows the mesh key. It is worth nothing to another pair, in the other
// direction or in another session.
func (t *Transport) proof(from, to wire.ID, p path) []byte {
	mac := hmac.New(sha256.New, t.proofKey)
	for _, part := range [][]byte{[]byte("quon mesh key"), from[:], to[:], p.session(), []byte(t.config.Mesh)} {
		mac.Write(part)
	}
	return mac.Sum(nil)[:proofSize]
}
