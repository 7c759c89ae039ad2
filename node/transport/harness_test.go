package transport

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quon/quon/node/wire"
)

const (
	oneWay   = 80 * time.Millisecond
	rtt      = 2 * oneWay
	dialTime = 3 * time.Second
)

type message struct {
	link     *Link
	data     []byte
	reliable bool
}

// player is a Transport with a Handler that records what it is told.
type player struct {
	*Transport
	t        testing.TB
	busy     atomic.Bool
	greeting []byte        // sent reliably from LinkUp
	ponder   time.Duration // virtual time that LinkUp takes before the greeting
	ups      chan *Link
	messages chan message
	downs    chan error
}

func (p *player) Admit() bool                 { return !p.busy.Load() }
func (p *player) LinkDown(_ *Link, err error) { p.downs <- err }

func (p *player) LinkUp(l *Link) {
	if p.greeting != nil {
		time.Sleep(p.ponder)
		l.Send(p.greeting, true)
	}
	p.ups <- l
}

func (p *player) Message(l *Link, msg []byte, reliable bool) {
	p.messages <- message{l, bytes.Clone(msg), reliable}
}

func listen(t testing.TB, config Config) *player {
	t.Helper()
	p := &player{t: t, ups: make(chan *Link, 512), messages: make(chan message, 8192), downs: make(chan error, 512)}
	var err error
	if p.Transport, err = Listen(config, p); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}

// player starts a player at addr on the fake network.
func (n *fakeNet) player(t testing.TB, addr string, config Config) *player {
	t.Helper()
	config.Listen, config.WrapConn = "127.0.0.1:0", n.at(addr)
	return listen(t, config)
}

func (p *player) target() Target { return Target{ID: p.ID(), Addr: p.Addr()} }

func (p *player) try(target Target, trusted bool) (*Link, error) {
	ctx, cancel := context.WithTimeout(context.Background(), dialTime)
	defer cancel()
	return p.Dial(ctx, target, trusted)
}

// link dials a target, which must be other, and returns both ends.
func (p *player) link(other *player, target Target, trusted bool) (near, far *Link) {
	p.t.Helper()
	if _, err := p.try(target, trusted); err != nil {
		p.t.Fatal(err)
	}
	return next(p.t, p.ups), next(p.t, other.ups)
}

func (p *player) join(seed *player) (near, far *Link) {
	p.t.Helper()
	return p.link(seed, seed.target(), true)
}

func next[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(time.Minute):
		t.Fatal("nothing happened for a minute")
		panic("unreachable")
	}
}

// pass lets virtual time go by.
func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

// onFakeNet runs a test in virtual time.
func onFakeNet(t *testing.T, test func(*testing.T, *fakeNet)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newFakeNet(oneWay)) })
}

// numbered returns the i-th of many public addresses, each of a site of its own.
func numbered(i int) string { return fmt.Sprintf("198.51.%d.%d:4001", 100+i/250, 1+i%250) }

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}

// addrOf encodes endpoints as a peer might name them.
func addrOf(endpoints ...string) (a wire.Addr) {
	for _, e := range endpoints {
		a = appendEndpoint(a, netip.MustParseAddrPort(e))
	}
	return a
}
