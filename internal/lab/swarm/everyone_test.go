package swarm

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/node/protocol"
	"github.com/quon/quon/node/wire"
)

// The first byte of everyone's messages. A newcomer asks its seed to introduce it to all the others.
const (
	position = iota
	introduceMe
	introduction
)

// everyone is an overlay that has nothing of QuON's: each player links to all others, and tells them where it is.
type everyone struct {
	config protocol.Config
	host   protocol.Host
	at     geom.Point
	joined bool
	peers  []*acquaintance
}

type acquaintance struct {
	owner *everyone
	link  protocol.Link
	at    *geom.Point
}

func newEveryone(config protocol.Config, host protocol.Host, _ time.Duration) protocol.Protocol {
	if config.Joins {
		host.DialSeed()
	}
	return &everyone{config: config, host: host, at: *config.Position, joined: !config.Joins}
}

func (e *everyone) StepInterval() time.Duration { return 250 * time.Millisecond }

func (e *everyone) Step(time.Duration) {
	for _, p := range e.peers {
		p.sendPosition(false)
	}
}

func (p *acquaintance) sendPosition(reliable bool) {
	msg := binary.BigEndian.AppendUint64([]byte{position}, math.Float64bits(p.owner.at.X))
	p.link.Send(binary.BigEndian.AppendUint64(msg, math.Float64bits(p.owner.at.Y)), reliable)
}

func (e *everyone) LinkUp(_ time.Duration, link protocol.Link) protocol.Conn {
	p := &acquaintance{owner: e, link: link}
	e.peers = append(e.peers, p)
	p.sendPosition(true)
	return p
}

func (e *everyone) find(id wire.ID) int {
	return slices.IndexFunc(e.peers, func(p *acquaintance) bool { return p.link.Peer() == id })
}

func (e *everyone) SeedReached(_ time.Duration, id wire.ID) {
	e.joined = true
	e.peers[e.find(id)].link.Send([]byte{introduceMe}, true)
}

func (p *acquaintance) Receive(_ time.Duration, msg []byte, _ bool) (protocol.Hop, bool) {
	newcomer := p.link.Peer()
	switch body := msg[1:]; msg[0] {
	case position:
		p.at = &geom.Point{X: math.Float64frombits(binary.BigEndian.Uint64(body)), Y: math.Float64frombits(binary.BigEndian.Uint64(body[8:]))}
	case introduceMe:
		for _, other := range p.owner.peers {
			if other != p {
				other.link.Send(other.link.AppendShareable(append([]byte{introduction}, newcomer[:]...), p.link.Addr()), true)
			}
		}
	case introduction:
		p.owner.host.Dial(wire.ID(body), body[len(wire.ID{}):], p.link.Peer())
	}
	return protocol.Hop{}, false
}

func (p *acquaintance) Down(time.Duration) {
	p.owner.peers = slices.DeleteFunc(p.owner.peers, func(other *acquaintance) bool { return other == p })
}

func (e *everyone) Neighbors(time.Duration) iter.Seq[protocol.Neighbor] {
	return func(yield func(protocol.Neighbor) bool) {
		for _, p := range e.peers {
			if p.at != nil && !yield(protocol.Neighbor{ID: p.link.Peer(), Motion: geom.Motion{Pos: *p.at}, Roles: wire.RoleAoI, Link: p.link}) {
				return
			}
		}
	}
}

func (e *everyone) Move(_ time.Duration, m geom.Motion) error {
	e.at = m.Pos
	return nil
}

func (e *everyone) Leave(time.Duration) {
	for _, p := range e.peers {
		p.link.Close()
	}
}

func (e *everyone) Gone() bool                       { return len(e.peers) == 0 }
func (e *everyone) Linked(id wire.ID) bool           { return e.find(id) >= 0 }
func (e *everyone) Motion(time.Duration) geom.Motion { return geom.Motion{Pos: e.at} }
func (e *everyone) World() (size, aoi float64)       { return e.config.World, e.config.AoI }
func (e *everyone) Joined() bool                     { return e.joined }
func (e *everyone) Ready() bool                      { return e.joined }
func (e *everyone) Stats() protocol.Stats            { return protocol.Stats{EffectiveAoI: e.config.AoI} }

// It keeps no limits, retries nothing, and carries no game.
func (*everyone) Admit() bool                                        { return true }
func (*everyone) NoteWait(time.Duration)                             {}
func (*everyone) DialFailed(time.Duration, wire.ID)                  {}
func (*everyone) SeedsFailed()                                       {}
func (*everyone) Refusal(wire.ID) error                              { return nil }
func (*everyone) Isolation() error                                   { return nil }
func (*everyone) Contacts() []wire.SnapshotPeer                      { return nil }
func (*everyone) Remember(wire.ID, wire.Addr)                        {}
func (*everyone) Abandon(time.Duration)                              {}
func (*everyone) SetMeta(time.Duration, []byte)                      {}
func (*everyone) Send(time.Duration, wire.ID, []byte, bool) error    { return errors.ErrUnsupported }
func (*everyone) Broadcast(time.Duration, []byte, bool) (int, error) { return 0, errors.ErrUnsupported }

func TestBothEnginesRunAnotherOverlay(t *testing.T) {
	for name, engine := range engines {
		t.Run(name, func(t *testing.T) {
			res := runOn(t, func(s experiment.Setting) experiment.Engine {
				s.Factory = newEveryone
				return engine(s)
			}, "nodes=8", "world.size=100", "network.latency=20ms", "warmup=16s", "duration=10s")
			// Seven peers get four positions a second, and acknowledge each.
			const packets = 7 * 4 * 2
			if res.Awareness != 1 || res.AoINeighbors == 0 || !(res.Drift.Mean < 2) || math.Abs(float64(res.SentPackets.Mean-packets)) > 1 {
				t.Errorf("awareness %v of %v neighbours, drift %v, %v packets", res.Awareness, res.AoINeighbors, res.Drift, res.SentPackets)
			}
		})
	}
}
