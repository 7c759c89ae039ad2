package overlay

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
)

// The names of the presets.
const (
	Adaptive = "adaptive"
	Paper    = "paper"
)

// The world of a first node that sets none, in metres.
const (
	DefaultWorld = 1000
	DefaultAoI   = 50
)

// MinUploadBudget is the least that covers binding neighbours and a handshake now and then, in bytes a second.
const MinUploadBudget = 8000

// Config describes one player.
type Config struct {
	ID wire.ID
	// Seed starts the overlay's own random numbers.
	Seed uint64
	// Protocol names a preset. Empty means Adaptive.
	Protocol string
	// World is the side of the square world and AoI the radius of interest. A joiner adopts each
	// that is 0 from the mesh.
	World, AoI float64
	// Position is where the player starts. Nil means anywhere.
	Position *geom.Point
	// Joins is set when the driver has join addresses to dial.
	Joins bool
	// JoinDelay puts off the first attempt to join.
	JoinDelay time.Duration
	// MaxNeighbors limits AoI neighbours to the nearest so many. 0 means only the built-in limit.
	MaxNeighbors int
	// UploadBudget limits bytes sent a second, QUIC's own included. 0 means no limit.
	UploadBudget int
}

// Validate names every setting that cannot work.
func (c *Config) Validate() error {
	var errs []error
	if c.preset() == nil {
		errs = append(errs, fmt.Errorf("protocol %q is unknown: use %s or %s", c.Protocol, Adaptive, Paper))
	}
	if !(c.World >= 0 && c.World <= wire.MaxWorld) {
		errs = append(errs, fmt.Errorf("world size %v is not from 0 to %.0f m", c.World, wire.MaxWorld))
	}
	if !(c.AoI >= 0 && c.AoI <= wire.MaxWorld) {
		errs = append(errs, fmt.Errorf("AoI radius %v is not from 0 to %.0f m", c.AoI, wire.MaxWorld))
	}
	if c.MaxNeighbors < 0 || c.MaxNeighbors > maxNeighbors {
		errs = append(errs, fmt.Errorf("neighbour limit %d is not from 0 to %d", c.MaxNeighbors, maxNeighbors))
	}
	if c.UploadBudget != 0 && c.UploadBudget < MinUploadBudget {
		errs = append(errs, fmt.Errorf("upload budget %d is below the minimum of %d bytes a second", c.UploadBudget, MinUploadBudget))
	}
	if c.Position != nil {
		world := c.World
		if world == 0 && !c.Joins {
			world = DefaultWorld
		}
		errs = append(errs, checkMotion(geom.Motion{Pos: *c.Position}, world))
	}
	return errors.Join(errs...)
}

func (c *Config) preset() *preset {
	switch strings.ToLower(c.Protocol) {
	case "", Adaptive:
		return &adaptive
	case Paper:
		return &paper
	}
	return nil
}

// preset holds all that differs between the two protocols.
type preset struct {
	// predicts sends velocities, and an update only when the receiver's prediction needs one.
	// Without it every neighbour gets a position at every step.
	predicts bool
	// asks finds players with queries. Without it, binding lists and notifications are pushed.
	asks bool
	// heals looks for islands, and retries lost neighbours.
	heals bool
	// bufferSpeeds is how many times a player's speed the buffer allows for. Two players close in at up to 2;
	// with prediction that only matters just after a turn.
	bufferSpeeds float64
	// bindEvery is the time between choices of binding neighbours.
	bindEvery time.Duration
	// leaveList is the most neighbours that a leave notice names in full.
	leaveList int
}

var (
	adaptive = preset{predicts: true, asks: true, heals: true, bufferSpeeds: 1.25, bindEvery: 3 * StepInterval, leaveList: 12}
	paper    = preset{bufferSpeeds: 1.5, bindEvery: StepInterval, leaveList: wire.MaxEntries - 4}
)
