package transport

import (
	"bytes"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/quon/quon/internal/memnet"
)

func TestTestingAGuessAgainstAProofTakesTheWholeStretch(t *testing.T) {
	onMemnet(t, func(t *testing.T, n *memnet.Network) {
		member := startPlayer(t, n, numbered(0), Config{Mesh: "arena", MeshKey: "a"})
		o := member.open(startPlayer(t, n, numbered(1), Config{}))
		opens := func(key []byte) bool {
			mac := hmac.New(sha256.New, key)
			mac.Write(slices.Concat([]byte("quon mesh key"), member.id[:], o.peer[:], o.path.session(), []byte("arena")))
			return bytes.HasPrefix(mac.Sum(nil), member.dialer.greeter.greetingFor(o.peer, o.path).proof)
		}
		slow, err := pbkdf2.Key(sha256.New, "a", []byte("quon mesh key for arena"), 600_000, sha256.Size)
		if err != nil || opens([]byte("a")) || !opens(slow) {
			t.Errorf("the key as typed makes the proof: %v; stretched: %v (%v)", opens([]byte("a")), opens(slow), err)
		}
	})
}

func TestNodesOfOneProcessStretchTheirKeyOnce(t *testing.T) {
	config := Config{Listen: "127.0.0.1:0", MeshKey: "secret"}
	first := listen(t, config)
	if second := listen(t, config); &first.dialer.greeter.proofKey[0] != &second.dialer.greeter.proofKey[0] {
		t.Error("each node stretched the key for itself")
	}
	config.Mesh = "another"
	if bytes.Equal(listen(t, config).dialer.greeter.proofKey, first.dialer.greeter.proofKey) {
		t.Error("one table of guesses would serve for two meshes")
	}
}
