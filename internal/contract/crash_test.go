package contract

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/quon/quon/node"
)

func TestANodeThatCrashesSoonAfterItsStartRejoinsThroughItsContacts(t *testing.T) {
	near(t, func(t *testing.T, w *world, seed, other *player) {
		config := node.Config{
			Listen: "127.0.0.1:0", WrapConn: w.net.At(address(9)), Join: []string{address(seed.index)},
			IdentityFile: filepath.Join(t.TempDir(), "key"), Position: new(other.Motion().Pos),
		}
		for range 2 {
			n, err := node.Start(config)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(n.Kill)
			w.until(30*time.Second, "join", n.Ready)
			pass(10 * time.Second)
			n.Kill()
			seed.Kill()
		}
	})
}
