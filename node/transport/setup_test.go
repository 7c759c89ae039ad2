package transport

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/quon/quon/internal/memnet"
	"github.com/quon/quon/node/wire"
)

func TestAKeyFileIsMadeOnceEvenByRacingStarts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "identity")
	keys := make([][]byte, 8)
	var starts sync.WaitGroup
	for i := range keys {
		starts.Go(func() { keys[i], _ = LoadOrCreateKey(path) })
	}
	starts.Wait()
	for _, key := range keys {
		if key == nil || !bytes.Equal(key, keys[0]) {
			t.Fatal("the starts got different keys, or none")
		}
	}
	files, _ := os.ReadDir(filepath.Dir(path))
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || len(files) != 1 {
		t.Errorf("the file is %v (%v), among %d", info, err, len(files))
	}
	saved, _ := os.ReadFile(path)
	edited := "\uFEFF" + strings.ReplaceAll(string(saved), "\n", "\r\n")
	_ = os.WriteFile(path, []byte(edited), 0o600)
	if key, err := LoadOrCreateKey(path); !bytes.Equal(key, keys[0]) {
		t.Errorf("with a BOM and CRLF it gave %v", err)
	}
}

func TestACorruptKeyFileIsAnErrorAndIsKept(t *testing.T) {
	for _, content := range []string{"", "my notes", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"} {
		path := filepath.Join(t.TempDir(), "identity")
		_ = os.WriteFile(path, []byte(content), 0o600)
		_, err := LoadOrCreateKey(path)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(after) != content {
			t.Errorf("%q gave %v and became %q", content, err, after)
		}
	}
}

func TestJoinAddresses(t *testing.T) {
	id := wire.ID{1}
	for text, want := range map[string]joinAddress{
		"seed.example:4001":                               {"ip", "seed.example", 4001, wire.ID{}},
		" [2001:db8::1]:4001\n":                           {"ip", "2001:db8::1", 4001, wire.ID{}},
		"/dns6/seed.example/udp/1/quic-v1":                {"ip6", "seed.example", 1, wire.ID{}},
		"/ip4/192.0.2.1/udp/2/quic-v1/p2p/" + id.String(): {"ip4", "192.0.2.1", 2, id},
	} {
		if got, err := parseJoin(text); err != nil || got != want {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "seed.example", ":4001", "0.0.0.0:4001", "seed:0", "seed:70000", "seed:http", "udp://seed:4001", "2001:db8::1:4001",
		"/ip4/192.0.2.1/tcp/4001", "/ip4/192.0.2.1/udp/4001/quic-v1/p2p/nobody", "/p2p/" + id.String(), strings.Repeat("a", 600) + ":1",
	} {
		if CheckJoin(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestANameIsLookedUpAfreshAndGivesATargetForEachReachableAddress(t *testing.T) {
	onMemnet(t, func(t *testing.T, n *memnet.Network) {
		p := startPlayer(t, n, "192.0.2.1:4001", Config{})
		var records []netip.Addr
		p.resolver.lookup = func(context.Context, string, string) ([]netip.Addr, error) { return records, nil }
		records = []netip.Addr{netip.MustParseAddr("2001:db8::1")}
		if _, err := p.Resolve(t.Context(), "seed.example:4001"); err == nil || !strings.Contains(err.Error(), "--listen") {
			t.Errorf("an IPv6 seed and an IPv4 socket gave %v", err)
		}
		records = append(records, netip.MustParseAddr("192.0.2.8"), netip.MustParseAddr("::ffff:192.0.2.9"))
		targets, err := p.Resolve(t.Context(), "seed.example:4001")
		if err != nil || len(targets) != 2 {
			t.Fatalf("got %v, %v", targets, err)
		}
		p.link(startPlayer(t, n, "192.0.2.9:4001", Config{}), targets[1], true)
	})
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, config := range map[string]Config{
		"listen address": {Listen: "127.0.0.1"},
		"announce":       {Listen: "127.0.0.1:0", Announce: []string{"169.254.0.9:4001"}},
		"limit is 64":    {Listen: "127.0.0.1:0", Mesh: strings.Repeat("m", 65)},
	} {
		if _, err := Listen(config, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", config, err)
		}
	}
}

func TestOneSocketServesIPv4AndIPv6(t *testing.T) {
	if probe, err := net.ListenPacket("udp6", "[::1]:0"); err != nil {
		t.Skip("no IPv6 loopback:", err)
	} else {
		_ = probe.Close()
	}
	seed := listen(t, Config{})
	for _, host := range []string{"127.0.0.1", "::1"} {
		p := listen(t, Config{Listen: net.JoinHostPort(host, "0")})
		targets, err := p.Resolve(t.Context(), net.JoinHostPort(host, strconv.Itoa(int(seed.LocalAddr().Port()))))
		if err != nil {
			t.Fatal(err)
		}
		_, far := p.link(seed, targets[0], true)
		far.Send([]byte(host), true)
		if got := next(t, p.messages); string(got.data) != host || far.Remote() != p.LocalAddr() {
			t.Errorf("%s got %q, and is seen at %s", host, got.data, far.Remote())
		}
	}
}

func TestSmallBuffersGiveOneLineThatNamesBothSettings(t *testing.T) {
	core, logs := observer.New(zap.WarnLevel)
	var warning bufferWarning
	for _, granted := range []int{SocketBuffer, 208 << 10, 208 << 10} {
		warning.check(zap.New(core), granted)
	}
	if logs.Len() != 1 || logs.FilterMessageSnippet("net.core.rmem_max").FilterMessageSnippet("net.core.wmem_max").Len() != 1 {
		t.Errorf("the log is %v", logs.All())
	}
}
