package gossip

import (
	"context"
	"errors"
	"sync"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/scripts/benchmark/stage"
)

// forgetAfter is the silence after which a player is no longer shown: as long as QuON allows.
const forgetAfter = 4400 * time.Millisecond

// Metres beyond the AoI. The first covers the round trip of a subscription; the second keeps a jostled player from
// subscribing over and over.
const (
	subscribeLead  = 5
	unsubscribeLag = 7
)

// player is an experiment.Node.
type player struct {
	stage.Walker
	engine *engine
	number uint32
	slot   int
	id     wire.ID
	born   time.Duration
	socket *stage.Socket
	host   *leanHost
	router *pubsub.PubSub
	cancel context.CancelFunc

	// Only the Walker uses these.
	topics        map[cell]*pubsub.Topic
	subscriptions map[cell]*pubsub.Subscription

	// mu is never held during a call of the router, whose loop takes it.
	mu    sync.Mutex
	own   update
	heard map[*player]update
}

func (e *engine) Start(given experiment.NodeConfig) (_ experiment.Node, err error) {
	e.started++
	now := e.Now()
	p := &player{
		engine: e, number: e.started, slot: given.Host, born: now, own: update{sent: now, motion: given.Player.Motion(now)},
		topics: map[cell]*pubsub.Topic{}, subscriptions: map[cell]*pubsub.Subscription{}, heard: map[*player]update{},
	}
	if p.socket, err = stage.Listen(e.Emulator, given.Host); err != nil {
		return nil, err
	}
	if p.host, err = newHost(p.socket); err != nil {
		return nil, errors.Join(err, p.socket.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	router, routerErr := newRouter(ctx, p.host, e.Mesh)
	id, idErr := wire.IDFromPeer(p.host.ID())
	if err := errors.Join(routerErr, idErr); err != nil {
		cancel()
		return nil, errors.Join(err, p.host.Close())
	}
	p.router, p.id, p.cancel = router, id, cancel
	e.Add(p.number, p)
	p.Walk(given.Player, e.Now, func(m geom.Motion) error { return p.move(ctx, m) })
	return p, nil
}

func (p *player) move(ctx context.Context, m geom.Motion) error {
	u := update{p.number, p.engine.Now(), m}
	p.mu.Lock()
	p.own = u
	p.mu.Unlock()
	topic, err := p.topic(p.engine.cellAt(m.Pos))
	if err != nil {
		return err
	}
	return errors.Join(topic.Publish(ctx, u.encode()), p.follow(m.Pos))
}

// follow keeps the subscriptions to the cells that the AoI touches.
func (p *player) follow(pos geom.Point) error {
	e := p.engine
	for c, subscription := range p.subscriptions {
		if e.distanceToCell(pos, c) > e.Overlay.AoI+unsubscribeLag {
			subscription.Cancel()
			delete(p.subscriptions, c)
		}
	}
	reach := e.Overlay.AoI + subscribeLead
	around := e.cellsAround(pos, reach)
	for x := around.first.x; x <= around.last.x; x++ {
		for y := around.first.y; y <= around.last.y; y++ {
			if c := (cell{x, y}); p.subscriptions[c] == nil && e.distanceToCell(pos, c) <= reach {
				if err := p.subscribe(c); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p *player) subscribe(c cell) error {
	topic, err := p.topic(c)
	if err != nil {
		return err
	}
	// Taking messages in the filter saves a goroutine for each cell and a wake-up for each message.
	subscription, err := topic.Subscribe(pubsub.WithMessageFilter(func(m *pubsub.Message) bool {
		p.receive(m.Data)
		return false
	}))
	if err == nil {
		p.subscriptions[c] = subscription
	}
	return err
}

func (p *player) topic(c cell) (topic *pubsub.Topic, err error) {
	if p.topics[c] == nil {
		p.topics[c], err = p.router.Join(c.topic())
	}
	return p.topics[c], err
}

func (p *player) receive(data []byte) {
	if len(data) != updateSize {
		return
	}
	e, u := p.engine, decodeUpdate([updateSize]byte(data))
	from, running := e.Find(u.sender)
	if !running || from == p {
		return
	}
	e.Hops.Record(e.Now().Truncate(time.Millisecond)-u.sent, e.Conditions.Latency().OneWay(from.slot, p.slot))
	p.mu.Lock()
	defer p.mu.Unlock()
	if u.sent >= p.heard[from].sent {
		p.heard[from] = u
	}
}

func (p *player) position(at time.Duration) geom.Point {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.own.positionAt(at, p.engine.Overlay.World)
}

func (p *player) ID() wire.ID { return p.id }

// Ready keeps a newcomer out of the score for as long as the score allows any system.
func (p *player) Ready() bool { return p.engine.Now()-p.born >= score.Grace }

func (p *player) Look(at time.Duration, view *score.View) {
	view.Pos = p.position(at)
	p.mu.Lock()
	defer p.mu.Unlock()
	for other, u := range p.heard {
		if at-u.sent > forgetAfter {
			delete(p.heard, other)
		} else {
			view.Neighbors = append(view.Neighbors, score.Belief{ID: other.id, Pos: u.positionAt(at, p.engine.Overlay.World), Roles: wire.RoleAoI})
		}
	}
}

func (p *player) Counters() experiment.Counters {
	bytes, packets := p.socket.Sent()
	return experiment.Counters{SentBytes: bytes, SentPackets: packets, EffectiveAoI: p.engine.Overlay.AoI}
}

// Stop always closes the connections, which spares the neighbours a crash's retransmissions.
func (p *player) Stop(bool) {
	p.engine.Remove(p.number)
	p.cancel()
	p.Halt()
	go func() { _ = p.host.Close() }() // the run has no use for a socket's last error
}
