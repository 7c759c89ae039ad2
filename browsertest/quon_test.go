package browsertest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "quon-browsertest")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "quon")
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-C", "..", "-o", binary, "./cmd/quon").CombinedOutput()
})

// process is a running quon.
type process struct {
	url string
	// kill ends it without a goodbye, and waits.
	kill func()
}

// quon runs a command line with --http on a free port, until the test ends.
func quon(t *testing.T, format string, args ...any) process {
	t.Helper()
	needChromium(t)
	if output, err := build(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()

	ctx, cancel := context.WithCancel(t.Context())
	cmd := exec.CommandContext(ctx, binary, append(strings.Fields(fmt.Sprintf(format, args...)), "--http", listener.Addr().String())...)
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := process{url: "http://" + listener.Addr().String(), kill: sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait() // It was killed.
	})}
	t.Cleanup(p.kill)

	if !eventually(func() bool {
		response, err := http.Get(p.url + "/healthz")
		return err == nil && response.Body.Close() == nil
	}) {
		t.Fatalf("%v never answered", cmd.Args)
	}
	return p
}

func freeUDP(t *testing.T) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	return socket.LocalAddr().String()
}
