package overlay

import (
	"fmt"
	"time"

	"github.com/quon/quon/node/protocol"
)

// The seam's names.
type (
	Link      = protocol.Link
	Driver    = protocol.Host
	Event     = protocol.Event
	EventKind = protocol.EventKind
	Neighbor  = protocol.Neighbor
	Hop       = protocol.Hop
	Stats     = protocol.Stats
)

// The seam's values.
const (
	Enter       = protocol.Enter
	Move        = protocol.Move
	Message     = protocol.Message
	Leave       = protocol.Leave
	Isolated    = protocol.Isolated
	Connected   = protocol.Connected
	Undelivered = protocol.Undelivered
	MaxBacklog  = protocol.MaxBacklog
)

// The seam's errors.
var (
	ErrNotNeighbor = protocol.ErrNotNeighbor
	ErrTooLarge    = protocol.ErrTooLarge
	ErrBacklog     = protocol.ErrBacklog
)

// Params are the protocol's settings.
type Params struct{ name string }

// Preset returns the settings with a name. Empty means Adaptive.
func Preset(name string) (Params, error) {
	if (&Config{Protocol: name}).preset() == nil {
		return Params{}, fmt.Errorf("protocol %q is unknown: use %s or %s", name, Adaptive, Paper)
	}
	return Params{name}, nil
}

// Factory makes players that run QuON with these settings.
func (p Params) Factory() protocol.Factory {
	return func(c protocol.Config, host protocol.Host, now time.Duration) protocol.Protocol {
		return seamed{New(Config{
			ID: c.ID, Seed: c.Seed, Protocol: p.name, World: c.World, AoI: c.AoI, Position: c.Position, Joins: c.Joins,
			JoinDelay: c.JoinDelay, MaxNeighbors: c.MaxNeighbors, UploadBudget: c.UploadBudget,
		}, host, now)}
	}
}

type seamed struct{ *Overlay }

func (s seamed) StepInterval() time.Duration { return StepInterval }

func (s seamed) LinkUp(now time.Duration, link Link) protocol.Conn {
	return s.Overlay.LinkUp(now, link)
}

// Receive implements protocol.Conn.
func (c *Conn) Receive(now time.Duration, msg []byte, reliable bool) (Hop, bool) {
	return c.overlay.Receive(now, c, msg, reliable)
}

// Down implements protocol.Conn.
func (c *Conn) Down(now time.Duration) { c.overlay.LinkDown(now, c) }
