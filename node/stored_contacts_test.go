package node

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
)

// releasedContacts was written by a node of the first release, which had met three players on loopback.
const releasedContacts = `{"mesh":"lobby","contacts":[{"id":"12D3KooWC81t9oXtYHnE99kYCuVPbLfe8HxFEvMsBX7Uqeqh8Fhf","addr":"BH8AAAG6ww=="},{"id":"12D3KooWRPzVuWng6WPBZRA6Sb3Jb2EmAn5fkVvSnoFHsT1vnTd9","addr":"BH8AAAG6xQ=="},{"id":"12D3KooWNi2u3fvxr4ssaCwQiM8YrkBeVBWs34ogiMX37xLVrzAP","addr":"BH8AAAG6xA=="}]}`

func TestAContactsFileOfTheFirstReleaseOpensWhole(t *testing.T) {
	identity := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(identity+".contacts", []byte(releasedContacts), 0o600); err != nil {
		t.Fatal(err)
	}
	// Nothing may be sent to those ports, which are anybody's by now.
	var muted atomic.Bool
	muted.Store(true)
	n := launch(t, Config{IdentityFile: identity, Mesh: "lobby", WrapConn: func(c net.PacketConn) net.PacketConn { return mute{c, &muted} }})
	n.mu.Lock()
	contacts := n.driver.Contacts()
	n.mu.Unlock()
	var got []string
	for _, c := range contacts {
		got = append(got, fmt.Sprintf("%v %x", c.ID, []byte(c.Addr)))
	}
	slices.Sort(got)
	// Each address is IPv4 127.0.0.1, with a port from 47811 to 47813.
	want := []string{
		"12D3KooWC81t9oXtYHnE99kYCuVPbLfe8HxFEvMsBX7Uqeqh8Fhf 047f000001bac3",
		"12D3KooWNi2u3fvxr4ssaCwQiM8YrkBeVBWs34ogiMX37xLVrzAP 047f000001bac4",
		"12D3KooWRPzVuWng6WPBZRA6Sb3Jb2EmAn5fkVvSnoFHsT1vnTd9 047f000001bac5",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
