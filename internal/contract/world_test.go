package contract

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quon/quon/internal/memnet"
	"github.com/quon/quon/node"
)

const (
	aoi = 50
	// lineQueue is the buffer before a line of limited rate. It drops at its tail.
	lineQueue = 100 * time.Millisecond
)

// line is one direction of a player's connection.
type line struct {
	// kbit is the rate, and 0 for no limit.
	kbit int
	free time.Time
}

// carry returns how long a packet that comes at a time is held, or false if the queue is full.
func (l *line) carry(size int, at time.Time) (time.Duration, bool) {
	if l.kbit == 0 {
		return 0, true
	}
	wait := max(l.free.Sub(at), 0)
	if wait > lineQueue {
		return 0, false
	}
	wait += time.Duration(size+28) * 8 * time.Millisecond / time.Duration(l.kbit)
	l.free = at.Add(wait)
	return wait, true
}

// access is how one player is connected.
type access struct {
	up, down line
	// loss is the share of the packets that it sends which are lost.
	loss float64
	// cutTo ends an outage in both directions.
	cutTo time.Time
	// detour delays the packets that it sends, and jitter adds up to so much more, without reordering them.
	detour, jitter time.Duration
	lastArrival    time.Time
	// longest drops the packets that it sends which are longer, unless it is 0.
	longest int
}

type world struct {
	t     *testing.T
	net   *memnet.Network
	began time.Time

	// mu guards all below, and what the players have recorded.
	mu      sync.Mutex
	rng     *rand.Rand
	players []*player
}

func inWorld(t *testing.T, oneWay time.Duration, seed uint64, test func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, net: memnet.New(oneWay), began: time.Now(), rng: rand.New(rand.NewPCG(seed, 1))}
		w.net.SetRoute(w.route)
		test(t, w)
	})
}

func address(index int) string { return fmt.Sprintf("192.0.2.%d:4001", index+1) }

func (w *world) at(addr netip.AddrPort) *access {
	if index := int(addr.Addr().As4()[3]) - 1; index < len(w.players) {
		return &w.players[index].access
	}
	return new(access)
}

func (w *world) route(p *memnet.Packet) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	from := w.at(p.From)
	to := w.at(p.To)
	now := time.Now()
	up, fitsUp := from.up.carry(len(p.Data), now)
	if !fitsUp || now.Before(from.cutTo) || now.Before(to.cutTo) || w.rng.Float64() < from.loss {
		return false
	}
	down, fitsDown := to.down.carry(len(p.Data), now.Add(up))
	p.At = p.At.Add(up + down + from.detour)
	if from.jitter > 0 {
		p.At = p.At.Add(time.Duration(w.rng.Int64N(int64(from.jitter))))
		if p.At.Before(from.lastArrival) {
			p.At = from.lastArrival
		}
		from.lastArrival = p.At
	}
	return fitsDown && (from.longest == 0 || len(p.Data) <= from.longest)
}

func (w *world) now() time.Duration { return time.Since(w.began) }

// pass lets virtual time go by.
func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

// until lets time go by until something holds, and returns how long that took.
func (w *world) until(limit time.Duration, what string, holds func() bool) time.Duration {
	w.t.Helper()
	start := time.Now()
	for synctest.Wait(); !holds(); pass(20 * time.Millisecond) {
		if time.Since(start) > limit {
			w.t.Fatalf("no %s within %v", what, limit)
		}
	}
	return time.Since(start)
}

type seen struct {
	node.Event
	at time.Duration
}

// player is a node that records its events.
type player struct {
	*node.Node
	world  *world
	index  int
	access access
	events []seen
}

// launch starts a player that joins through those with the given indexes.
func (w *world) launch(at node.Point, line access, through ...int) *player {
	w.t.Helper()
	w.mu.Lock()
	p := &player{world: w, index: len(w.players), access: line}
	w.players = append(w.players, p)
	w.mu.Unlock()
	config := node.Config{Listen: "127.0.0.1:0", WrapConn: w.net.At(address(p.index)), World: 1000, AoI: aoi, Position: &at}
	config.JoinDelay = 100 * time.Millisecond // so that players who start together are all listening
	for _, index := range through {
		config.Join = append(config.Join, address(index))
	}
	var err error
	if p.Node, err = node.Start(config); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(p.Kill)
	p.onEvent(func(e node.Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		p.events = append(p.events, seen{e, w.now()})
	})
	return p
}

// add starts a player with a perfect connection, and gives it time to join.
func (w *world) add(x, y float64) *player {
	w.t.Helper()
	var through []int
	if len(w.players) > 0 {
		through = []int{0}
	}
	p := w.launch(node.Point{X: x, Y: y}, access{}, through...)
	w.until(10*time.Second, "join", p.Ready)
	pass(time.Second)
	return p
}

func (p *player) onEvent(handle func(node.Event)) {
	events := p.Events()
	go func() {
		for e, err := events.Next(context.Background()); err == nil; e, err = events.Next(context.Background()) {
			handle(e)
		}
	}()
}

func (p *player) connect(change func(*access)) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	change(&p.access)
}

func (p *player) cut(outage time.Duration) {
	p.connect(func(a *access) { a.cutTo = time.Now().Add(outage) })
}

func (p *player) move(x, y, vx, vy float64) {
	p.world.t.Helper()
	if err := p.Move(node.Point{X: x, Y: y}, node.Point{X: vx, Y: vy}); err != nil {
		p.world.t.Fatal(err)
	}
}

func (p *player) neighbor(other *player) (node.Neighbor, bool) {
	neighbors := p.Neighbors()
	if i := slices.IndexFunc(neighbors, func(n node.Neighbor) bool { return n.ID == other.ID() }); i >= 0 {
		return neighbors[i], true
	}
	return node.Neighbor{}, false
}

func (p *player) sees(other *player) bool {
	n, _ := p.neighbor(other)
	return n.InView
}

// saw returns the events about another player, but for its moves.
func (p *player) saw(other *player) []seen {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.events), func(e seen) bool { return e.Peer != other.ID() || e.Kind == node.Move })
}

// story spells those as (E)nter, (m)essage, (L)eave and (u)ndelivered.
func (p *player) story(other *player) string {
	var story []byte
	for _, e := range p.saw(other) {
		letter := e.Kind.String()[0]
		if e.Kind == node.Enter || e.Kind == node.Leave {
			letter -= 'a' - 'A'
		}
		story = append(story, letter)
	}
	return string(story)
}

// received returns the numbers of the messages from another player.
func (p *player) received(from *player) (numbers []int) {
	for _, e := range p.saw(from) {
		if e.Kind == node.Message {
			numbers = append(numbers, numberOf(e.Data))
		}
	}
	return numbers
}

// numbered returns a message whose every byte follows from its number.
func numbered(number, size int) []byte {
	data := binary.BigEndian.AppendUint32(make([]byte, 0, max(size, 4)), uint32(number))
	for i := len(data); i < size; i++ {
		data = append(data, byte(i+i>>8+number))
	}
	return data
}

func numberOf(data []byte) int { return int(binary.BigEndian.Uint32(data)) }

// upTo returns the first so many numbers.
func upTo(count int) (numbers []int) {
	for i := range count {
		numbers = append(numbers, i)
	}
	return numbers
}

func (p *player) broadcast(number, size int) (copies int) {
	p.world.t.Helper()
	copies, err := p.Broadcast(numbered(number, size), node.Reliable)
	if err != nil {
		p.world.t.Fatal(err)
	}
	return copies
}

func (p *player) send(to *player, number, size int) {
	p.world.t.Helper()
	if err := p.Send(to.ID(), numbered(number, size), node.Reliable); err != nil {
		p.world.t.Fatal(err)
	}
}
