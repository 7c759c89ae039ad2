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

	"github.com/quon/quon/internal/memnet"
	"github.com/quon/quon/node/transport/internal/address"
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
	t            testing.TB
	busy         atomic.Bool
	config       Config
	firstMessage []byte        // sent reliably from LinkUp
	ponder       time.Duration // virtual time that LinkUp takes before it
	ups          chan *Link
	messages     chan message
	downs        chan error
}

func (p *player) Admit() bool                 { return !p.busy.Load() }
func (p *player) LinkDown(_ *Link, err error) { p.downs <- err }

func (p *player) LinkUp(l *Link) {
	if p.firstMessage != nil {
		time.Sleep(p.ponder)
		l.Send(p.firstMessage, true)
	}
	p.ups <- l
}

func (p *player) Message(l *Link, msg []byte, reliable bool) {
	p.messages <- message{l, bytes.Clone(msg), reliable}
}

func listen(t testing.TB, config Config) *player {
	t.Helper()
	if config.Key == nil {
		config.Key = newKey()
	}
	p := &player{t: t, config: config, ups: make(chan *Link, 512), messages: make(chan message, 8192), downs: make(chan error, 512)}
	var err error
	if p.Transport, err = Listen(config, p); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}

// startPlayer starts a player at addr on the network in memory.
func startPlayer(t testing.TB, n *memnet.Network, addr string, config Config) *player {
	t.Helper()
	config.Listen = "127.0.0.1:0"
	config.WrapConn = n.At(addr)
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

// onMemnet runs a test in virtual time.
func onMemnet(t *testing.T, test func(*testing.T, *memnet.Network)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		n := memnet.New(oneWay)
		n.StartLog()
		test(t, n)
	})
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
		a = address.AppendEndpoint(a, netip.MustParseAddrPort(e))
	}
	return a
}
