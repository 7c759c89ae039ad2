// Package overlay is the QuON protocol as a state machine. It has no sockets, goroutines, clock or
// global randomness: a driver feeds it time, links and messages, and it answers through Link and Driver.
// The daemon and the simulator are both such drivers. docs/protocol.md explains the rules.
package overlay

import (
	"math/rand/v2"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/quadtree"
)

// StepInterval is how often the driver calls Step: the paper's six updates a second.
const StepInterval = time.Second / 6

// Overlay is one player's part of the mesh. It is not safe for concurrent use.
// Every method that takes a time takes it from one monotonic clock, whose origin does not matter.
type Overlay struct {
	config Config
	*preset
	driver Driver
	rng    *rand.Rand
	now    time.Duration
	// stepped is the time of the last Step.
	stepped time.Duration

	// world and aoi are both 0 until they are set or adopted.
	world, aoi float64
	self       avatar
	meta       []byte

	table
	timing     timing
	bindings   bindings
	discovery  discovery
	join       join
	routing    routing
	contacts   contacts
	accounts   accounts
	healing    healing
	isolation  isolation
	crowd      crowd
	awareness  awareness
	congestion congestion
	uplink     uplink
	stats      Stats

	// Reused between calls, so that a steady state allocates nothing.
	in, out     wire.Message
	encoded     []byte
	sharedAddrs []byte
	screened    []byte
	tree        quadtree.Tree[*peer]
	ranked      []*peer
}

// New returns a player that starts at now. The config must be valid.
func New(config Config, driver Driver, now time.Duration) *Overlay {
	o := &Overlay{
		config: config, preset: config.preset(), driver: driver, now: now, stepped: now,
		rng: rand.New(rand.NewPCG(config.Seed, config.ID.Key())),
	}
	o.peers = map[wire.ID]*peer{}
	o.timing = newTiming()
	o.uplink = newUplink()
	o.crowd = newCrowd(&config, now)
	o.healing.nextRoutine = now + o.within(2*routineProbeEvery)
	o.join.started = now
	if config.Position != nil {
		o.self = avatar{motion: geom.Motion{Pos: *config.Position}, at: now, placed: true}
	}
	if !config.Joins || (config.World > 0 && config.AoI > 0) {
		o.settleWorld(DefaultWorld, DefaultAoI)
	}
	if config.Joins {
		o.startSeeking()
		o.join.started = now + config.JoinDelay
		o.join.retryAt = o.join.started
	} else {
		o.join.answered, o.join.ready = true, true
	}
	return o
}

// Step does all that time alone brings about.
func (o *Overlay) Step(now time.Duration) {
	o.now = now
	o.forgiveStall()
	o.stopAtWalls()
	o.noteCongestion()
	o.detectFailures()
	o.uplink.noteStalls(o.now)
	if o.join.left {
		o.advanceLeave()
	} else {
		o.keepNeighbors()
	}
	o.sendUpdates()
	o.sendPaced()
	o.estimateAwareness()
	o.stepped = now
}

// keepNeighbors finds the neighbours that the player needs, and lets go of the rest.
func (o *Overlay) keepNeighbors() {
	o.classify()
	o.chooseBindings()
	o.limitCrowd()
	o.settleRoles()
	o.noteIsolation()
	o.reviewHints()
	o.advanceJoin()
	o.advanceRoutes()
	o.searchForIslands()
	o.notifyNeighbors()
}

// within returns a random time from 0 up to d, which keeps players from acting in step.
func (o *Overlay) within(d time.Duration) time.Duration { return time.Duration(o.rng.Int64N(int64(d))) }

// about returns d, give or take a quarter.
func (o *Overlay) about(d time.Duration) time.Duration { return d*3/4 + o.within(d/2) }

func seconds(d time.Duration) float64 { return float64(d) * 1e-9 }

func duration(seconds float64) time.Duration { return time.Duration(seconds * 1e9) }
