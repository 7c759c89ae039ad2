package daemon

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/quon/quon/node"
)

// startAt starts a first node on a port that was held for it.
func startAt(t *testing.T, held net.PacketConn, c Config) *running {
	c.Node.Listen = held.LocalAddr().String()
	_ = held.Close()
	return start(t, c)
}

func TestSeedStartsLastThenLosesItsKeyThenMovesBehindItsName(t *testing.T) {
	t.Parallel()
	held := holdPort(t, "")
	address := netip.MustParseAddrPort(held.LocalAddr().String())
	elsewhere := holdPort(t, fmt.Sprint("127.0.0.2:", address.Port()))
	zone.Delete("seed.test.")
	early := start(t, standing(10, 10, fmt.Sprint("seed.test:", address.Port())))
	if early.ready() {
		t.Fatal("ready with nobody to join")
	}

	zone.Store("seed.test.", address.Addr())
	seed := startAt(t, held, standing(20, 20))
	eventually(t, "joining a seed that started last", func() bool { return early.ready() && early.sees(seed) })

	_ = seed.stop()
	seed = startAt(t, held, standing(20, 20))
	eventually(t, "finding the seed under a new key", func() bool { return early.sees(seed) })

	_ = seed.stop()
	zone.Store("seed.test.", netip.MustParseAddr("127.0.0.2"))
	seed = startAt(t, elsewhere, standing(20, 20))
	eventually(t, "following the seed's name", func() bool { return early.sees(seed) })
}

func TestMeshSplitFromStartUpBecomesOne(t *testing.T) {
	t.Parallel()
	held := holdPort(t, "")
	west := start(t, standing(10, 10))
	peer := start(t, standing(20, 20, west.Join, held.LocalAddr().String()))
	eventually(t, "the first half forming", peer.ready)
	east := startAt(t, held, standing(30, 20))
	eventually(t, "the halves merging", func() bool { return east.sees(west) && east.sees(peer) })
}

func TestRefusalEndsTheDaemonAndSaysWhy(t *testing.T) {
	open, keyed := standing(1, 1), standing(1, 1)
	keyed.Node.MeshKey = "right"
	openSeed, keyedSeed := start(t, open).Join, start(t, keyed).Join
	pinned := "/ip4/127.0.0.1/udp/" + strings.TrimPrefix(openSeed, "127.0.0.1:") + "/quic-v1/p2p/" + node.ID{1}.String()
	for says, settings := range map[string]node.Config{
		"key":               {Join: []string{keyedSeed}, MeshKey: "wrong"},
		"mesh name":         {Join: []string{openSeed}, Mesh: "other"},
		"world":             {Join: []string{openSeed}, World: 500},
		"outside":           {Join: []string{openSeed}, Position: &node.Point{X: 2000}},
		node.ID{1}.String(): {Join: []string{pinned}},
	} {
		c := roaming()
		settings.Listen = c.Node.Listen
		c.Node = settings
		if err := start(t, c).wait(); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), says) {
			t.Errorf("want a refusal that says %q, got: %v", says, err)
		}
	}
}

// forward passes packets between a published port and the real one, as a container engine does. It returns who used it.
func forward(t *testing.T, published net.PacketConn, target net.Addr) *sync.Map {
	var clients sync.Map
	pump := func(from net.PacketConn, deliver func(packet []byte, sender net.Addr)) {
		for packet := make([]byte, 2048); ; {
			n, sender, err := from.ReadFrom(packet)
			if err != nil {
				return
			}
			deliver(packet[:n], sender)
		}
	}
	inner := holdPort(t, "")
	go pump(published, func(packet []byte, client net.Addr) {
		clients.Store(client.String(), client)
		_, _ = inner.WriteTo(packet, target)
	})
	go pump(inner, func(packet []byte, _ net.Addr) {
		for _, client := range clients.Range {
			_, _ = published.WriteTo(packet, client.(net.Addr))
		}
	})
	return &clients
}

func TestThirdNodeReachesTheAnnouncedPort(t *testing.T) {
	seed, held, published := start(t, standing(10, 10)), holdPort(t, ""), holdPort(t, "")
	clients := forward(t, published, held.LocalAddr())
	c := standing(20, 20, seed.Join)
	c.Node.Announce = []string{published.LocalAddr().String()}
	hidden := startAt(t, held, c)
	if hidden.Join != c.Node.Announce[0] {
		t.Errorf("the join line is %s, not the announced address", hidden.Join)
	}
	eventually(t, "joining", func() bool { return hidden.ready() && seed.sees(hidden) })

	third := start(t, standing(11, 10, seed.Join))
	eventually(t, "the third node linking through the published port", func() bool {
		_, forwarded := clients.Load(third.Join)
		return forwarded && third.sees(hidden)
	})
}
