package transport

import (
	"strings"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
)

func TestAPeersOwnWordsAppearInNoError(t *testing.T) {
	const words = "\x1b[2Jtype your key here"
	onFakeNet(t, func(t *testing.T, n *fakeNet) {
		a := n.player(t, numbered(0), Config{})
		check := func(when string, err error) {
			t.Helper()
			if err == nil || strings.Contains(err.Error(), "your key") {
				t.Errorf("%s, the error is %q", when, err)
			}
		}
		socket := n.socket(seedAddr)
		defer socket.Close()
		config, _ := n.player(t, numbered(1), Config{}).handshakeTLS(anyone)
		config.VerifyPeerCertificate = nil // libp2p's serves one handshake
		config.NextProtos = []string{linkProtocol}
		listener, err := quic.Listen(socket, config, quicConfig(1))
		if err != nil {
			t.Fatal(err)
		}
		hangUp := func() {
			t.Helper()
			conn, err := listener.Accept(t.Context())
			if err == nil {
				err = conn.CloseWithError(quic.ApplicationErrorCode(codeFailed), words)
			}
			if err != nil {
				t.Fatal(err)
			}
			pass(time.Second)
		}
		target := Target{Addr: addrOf(seedAddr)}

		o, err := firstOf(t.Context(), a.directAttempts(anyone, address{{endpoint: socket.addr}}, true))
		if err != nil {
			t.Fatal(err)
		}
		hangUp()
		check("closed before the hello", a.greet(o, flagProbe))

		if _, err := a.try(target, true); err != nil {
			t.Fatal(err)
		}
		hangUp()
		check("closed as a link", next(t, a.downs))

		// quic-go's own API sends no words with this kind of error, but another QUIC may.
		check("refused in the handshake", closeReason(&quic.TransportError{Remote: true, ErrorCode: quic.InternalError, ErrorMessage: words}))
	})
}
