package node

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/quon/quon/node/transport"
)

func TestAnIdentityFileServesOneRunningNode(t *testing.T) {
	config := Config{Listen: "127.0.0.1:0", IdentityFile: filepath.Join(t.TempDir(), "key")}
	if _, err := Start(Config{Listen: start(t, Config{}).Addr(), IdentityFile: config.IdentityFile}); err == nil {
		t.Fatal("a node started on a port that is taken")
	}
	first := start(t, config)
	if second, err := Start(config); !errors.Is(err, transport.ErrKeyInUse) {
		t.Errorf("a second node gave %v", err)
		second.Kill()
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if start(t, config).ID() != first.ID() {
		t.Error("the successor has another identity")
	}
}
