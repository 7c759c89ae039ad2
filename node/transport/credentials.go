package transport

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/peer"
	libp2ptls "github.com/libp2p/go-libp2p/p2p/security/tls"
	"github.com/quic-go/quic-go"

	"github.com/quon/quon/node/wire"
)

// The ALPN names. The handshake is otherwise that of libp2p's TLS. A relay picks its own name, so
// that a joiner knows one before its greeting.
const (
	linkProtocol  = "quon"
	relayProtocol = "quon-relay"
)

// leanCurves leaves out post-quantum key exchange, which doubles the packets of a handshake.
var leanCurves = []tls.CurveID{tls.X25519}

// credentials prove this node's identity in a TLS handshake, and demand the peer's.
type credentials struct {
	id       wire.ID
	identity *libp2ptls.Identity
}

func newCredentials(key ed25519.PrivateKey) (*credentials, error) {
	private, err := crypto.UnmarshalEd25519PrivateKey(key)
	if err != nil {
		return nil, fmt.Errorf("identity key: %w", err)
	}
	identity, err := libp2ptls.NewIdentity(private, libp2ptls.WithCertTemplate(timelessCertificate()))
	if err != nil {
		return nil, err
	}
	return &credentials{id: wire.ID(key.Public().(ed25519.PublicKey)), identity: identity}, nil
}

// resetKey lets a node that restarts with its key reset an old link at its first packet over 42 B.
func resetKey(key ed25519.PrivateKey) *quic.StatelessResetKey {
	return new(quic.StatelessResetKey(sha256.Sum256(append([]byte("quon stateless reset"), key.Seed()...))))
}

// timelessCertificate is valid whatever a peer's clock says. libp2p's own fails an hour's difference.
func timelessCertificate() *x509.Certificate {
	return &x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotBefore:    time.Unix(0, 0),
		NotAfter:     time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
	}
}

// peerKey yields the key that the other end of one handshake proved to own.
type peerKey <-chan crypto.PubKey

// id returns the peer's ID once the handshake is complete.
func (k peerKey) id() (wire.ID, error) {
	key := <-k
	if key == nil || key.Type() != crypto.Ed25519 {
		return wire.ID{}, errors.New("the peer's identity is not an Ed25519 key")
	}
	raw, err := key.Raw()
	return wire.ID(raw), err
}

// handshakeTLS configures one handshake. A zero want accepts any identity.
func (c *credentials) handshakeTLS(want wire.ID) (*tls.Config, peerKey) {
	var pinned peer.ID
	if want != anyone {
		pinned = want.Peer()
	}
	config, key := c.identity.ConfigForPeer(pinned)
	config.NextProtos = []string{relayProtocol, linkProtocol}
	config.CurvePreferences = leanCurves
	return config, key
}
