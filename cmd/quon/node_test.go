package main

import (
	"strings"
	"testing"

	"github.com/quon/quon/node"
)

var nodeOnLoopback = []string{"node", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}

// runNode ends the node as soon as it has printed its join line.
func runNode(t *testing.T, args ...string) (status int, stdout, stderr string) {
	return runUntil(t.Context(), "quon node --join", append(nodeOnLoopback, args...)...)
}

func TestNodePrintsAJoinLineThatIsSafeToPaste(t *testing.T) {
	status, stdout, stderr := runNode(t, "--mesh", "it's $HOME", "--mesh-key", "hunter2", "--announce", "[::1]:4001")
	want := `quon node --join '[::1]:4001' --mesh 'it'\''s $HOME' --mesh-key-file FILE`
	if status != 0 || !strings.Contains(stdout, want) || strings.Contains(stdout+stderr, "hunter2") {
		t.Errorf("status %d, output:\n%s%s", status, stdout, stderr)
	}
}

func TestNodeRefusesBadSettingsByName(t *testing.T) {
	notAKey := fileWith(t, "my notes")
	for _, c := range [][]string{
		{"X,Y", "--position", "1,5,2,5"},
		{"1000", "--position", "1001,5"},
		{"NaN", "--position", "NaN,5"},
		{"--count 0", "--count", "0"},
		{"65536", "--listen", "127.0.0.1:65535", "--count", "2"},
		{"--listen", "--listen", "4001"},
		{"--http", "--http", "localhost"},
		{"HOST:PORT", "--join", "seed"},
		{"--announce", "--announce", "0.0.0.0:4001"},
		{"adaptive", "--protocol", "fast"},
		{"waypoint", "--mobility", "fly"},
		{"mmorpg", "--traffic", "chess"},
		{"-5", "--world", "-5"},
		{"--slot", "--slot", "-1"},
		{"0.05", "--emulate-loss", "5"},
		{"--emulate-latency", "--emulate-latency", "40"},
		{"--host-match", "--traffic", "quake3", "--host-match", "30"},
		{"missing.csv", "--movement-file", "missing.csv"},
		{"leave --world out", "--world", "5000", "--movement-file", fileWith(t, "id,time,x,y\na,0,0,0\na,60,90,90\n")},
		{"512", "--name", strings.Repeat("n", 600)},
		{notAKey, "--identity", notAKey},
		{"one line", "--mesh-key-file", fileWith(t, "\n")},
		{"4096", "--token-file", fileWith(t, strings.Repeat("t", 5000))},
		{"mesh-key-file", "--mesh-key", "a", "--mesh-key-file", notAKey},
		{"loud", "--log-level", "loud"},
	} {
		if status, _, stderr := runNode(t, c[1:]...); status != exitBadInput || !strings.Contains(stderr, c[0]) {
			t.Errorf("%.60s: status %d, and %q should say %q", c[1:], status, stderr, c[0])
		}
	}
}

func TestNodeWithTheWrongKeyExitsAndSaysSo(t *testing.T) {
	seed, err := node.Start(node.Config{Listen: "127.0.0.1:0", MeshKey: "right"})
	if err != nil {
		t.Fatal(err)
	}
	defer seed.Kill()
	wantBadInput(t, "key", append(nodeOnLoopback, "--join", seed.Addr(), "--mesh-key", "wrong")...)
}

func TestSecretFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	for _, content := range []string{"k1", "k1\n", " k1\r\n\r\n", "\xef\xbb\xbfk1\r\n", "\xff\xfek\x001\x00\r\x00\n\x00"} {
		if got, err := (&secretFlag{file: fileWith(t, content)}).read(); got != "k1" || err != nil {
			t.Errorf("%q reads as %q (%v)", content, got, err)
		}
	}
}
