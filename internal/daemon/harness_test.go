package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/quon/quon/node"
	"github.com/quon/quon/node/api"
	"github.com/quon/quon/workload/mobility"
)

// standing is a daemon on loopback whose one player stays at a point and says nothing.
func standing(x, y float64, join ...string) Config {
	c := roaming(join...)
	c.Node.Position, c.Mobility.Model = &node.Point{X: x, Y: y}, mobility.None
	return c
}

func roaming(join ...string) Config {
	return Config{
		Node: node.Config{Listen: "127.0.0.1:0", Join: join}, Count: 1, HTTP: "127.0.0.1:0",
		Mobility: mobility.Spec{Speed: 5}, Slot: RandomSlot,
	}
}

type running struct {
	Addresses
	t testing.TB
	// wait returns Run's error, and stop makes Run end first.
	wait, stop func() error
}

func start(t testing.TB, c Config) *running {
	t.Helper()
	d, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	started, ended := make(chan Addresses, 1), make(chan error, 1)
	go func() { ended <- d.Run(ctx, func(at Addresses) error { started <- at; return nil }); close(started) }()
	r := &running{Addresses: <-started, t: t, wait: sync.OnceValue(func() error { return <-ended })}
	r.stop = func() error { cancel(); return r.wait() }
	t.Cleanup(func() { _ = r.stop() })
	if r.HTTP == "" {
		t.Fatal(r.wait())
	}
	return r
}

func (r *running) do(method, path, body string) (status int, answer string) {
	request, _ := http.NewRequest(method, "http://"+r.HTTP+path, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (r *running) scrape() string {
	_, text := r.do("GET", "/metrics", "")
	return text
}

func (r *running) state(player int) (s api.State) {
	if _, text := r.do("GET", fmt.Sprint("/v1/state?player=", player), ""); json.Unmarshal([]byte(text), &s) != nil {
		r.t.Fatalf("not a state: %s", text)
	}
	return s
}

func (r *running) ready() bool { return Probe(r.t.Context(), "http://"+r.HTTP+"/readyz") == nil }

// sees reports whether player 0 has the other daemon's present player 0 as a neighbour.
func (r *running) sees(other *running) bool {
	id := other.state(0).ID
	return slices.ContainsFunc(r.state(0).Neighbors, func(n api.Neighbor) bool { return n.ID == id })
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for tick, deadline := time.Tick(20*time.Millisecond), time.After(time.Minute); !condition(); {
		select {
		case <-tick:
		case <-deadline:
			t.Fatal("never happened: " + what)
		}
	}
}

// holdPort takes a UDP address on loopback, where nothing answers until the socket is closed and a node takes it.
func holdPort(t testing.TB, address string) net.PacketConn {
	socket, err := net.ListenPacket("udp", cmp.Or(address, "127.0.0.1:0"))
	if err != nil {
		t.Skipf("this host cannot listen on %s: %v", address, err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}
