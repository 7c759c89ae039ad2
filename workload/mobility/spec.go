package mobility

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/quon/quon/internal/table"
)

// The movement models.
const (
	None      = "none"      // stand still, spread evenly over the world
	Waypoint  = "waypoint"  // walk from one random point to the next
	Group     = "group"     // the same in jostling groups
	Hotspot   = "hotspot"   // wander inside a few busy places, and sometimes travel to another
	Gathering = "gathering" // walk to the centre from time zero, then wander there
	Crowd     = "crowd"     // wander around the centre from the start
	Spot      = "spot"      // stand exactly on the centre
	Erratic   = "erratic"   // turn about once a second, as in a shooter
	Replay    = "replay"    // follow recorded tracks
)

// Models lists the names that Spec.Model accepts.
func Models() []string {
	return []string{None, Waypoint, Group, Hotspot, Gathering, Crowd, Spot, Erratic, Replay}
}

// MaxSpeed is the highest speed, in metres a second, that a position update can carry. The models know nothing of
// the wire, so a test of package workload keeps the two equal.
const MaxSpeed = 320

// Limits of a Spec and its world. The slowest walk across the largest world still fits a time.Duration.
const (
	minSpeed           = 0.01
	minWorld, maxWorld = 1.0, 1e6
	minRadius          = 0.1
	maxGroupSize       = 500
	maxHotspots        = 1000
)

// Spec chooses how players move. Lengths are metres and speeds are metres per second.
type Spec struct {
	// Model is one of Models. Empty means Replay if File is set, and Group otherwise.
	Model string
	// Speed is ignored by Replay. At zero, players stand where the model puts them.
	Speed float64
	// GroupSize above 1 needs the Group model.
	GroupSize int
	// Hotspots is the number of busy places; zero means 5.
	Hotspots int
	// Radius is that of a busy place; zero means a twentieth of the world for Hotspot, and 10 m for Gathering and Crowd.
	Radius float64

	// File holds the tracks for Replay: a file, a folder or a glob pattern.
	File string
	// Scale is the metres in one unit of the file's coordinates; zero means the unit in their titles, or 1.
	Scale float64
	// TimeUnit is the unit of a table's numeric time column (s, ms, us or ns), if its header names none. Empty means s.
	TimeUnit string
	// DateOrder settles dates such as 01/02/2024: day-first or month-first.
	DateOrder string
	// JumpSpeed is the speed above which a recorded move counts as a teleport; zero means 50 in a table and MaxSpeed
	// in BonnMotion's waypoints. ns-2 states its speeds and its teleports.
	JumpSpeed float64
	// FrameRate is the frames a second of a table that counts time in frames.
	FrameRate float64
	// Ground names the two axes of a table that span the ground: xy, xz or yz. Empty lets the data decide.
	Ground string
}

// ModelName returns the model that the spec selects, with the default filled in.
func (s Spec) ModelName() string {
	switch {
	case s.Model != "":
		return strings.ToLower(s.Model)
	case s.File != "":
		return Replay
	}
	return Group
}

// Validate checks everything that can be checked without reading File.
func (s Spec) Validate() error {
	model := s.ModelName()
	switch {
	case !slices.Contains(Models(), model):
		return fmt.Errorf("unknown movement model %q: use one of %s", s.Model, strings.Join(Models(), ", "))
	case !zeroOrWithin(s.Speed, minSpeed, MaxSpeed):
		return fmt.Errorf("speed %v must be 0, or from %v to %v m/s, the most that a position update can carry", s.Speed, minSpeed, MaxSpeed)
	case s.GroupSize < 0 || s.GroupSize > maxGroupSize:
		return fmt.Errorf("group size %d must be from 1 to %d", s.GroupSize, maxGroupSize)
	case s.GroupSize > 1 && model != Group:
		return fmt.Errorf("group size %d needs the movement model %s, not %s", s.GroupSize, Group, model)
	case s.Hotspots < 0 || s.Hotspots > maxHotspots:
		return fmt.Errorf("the number of hotspots, %d, must be from 1 to %d", s.Hotspots, maxHotspots)
	case !zeroOrWithin(s.Radius, minRadius, maxWorld):
		return fmt.Errorf("radius %v must be from %v to %.0f m", s.Radius, minRadius, maxWorld)
	case !zeroOrWithin(s.Scale, 1e-6, 1e6):
		return fmt.Errorf("scale %v must be from 0.000001 to 1000000 metres per unit", s.Scale)
	case !zeroOrWithin(s.JumpSpeed, minSpeed, 1e6):
		return fmt.Errorf("jump speed %v must be from %v to 1000000 m/s", s.JumpSpeed, minSpeed)
	case !zeroOrWithin(s.FrameRate, 1e-3, 1e6):
		return fmt.Errorf("frame rate %v must be from 0.001 to 1000000 a second", s.FrameRate)
	case !slices.Contains([]string{"", "xy", "xz", "yz"}, s.ground()):
		return fmt.Errorf("ground %.40q must be xy, xz or yz: the two axes that are not height", s.Ground)
	case s.File == "" && (s.FrameRate != 0 || s.Ground != ""):
		return errors.New("a frame rate or a ground needs a file of tracks")
	case model == Replay && s.File == "":
		return fmt.Errorf("the movement model %s needs a file of tracks", Replay)
	case model != Replay && s.File != "":
		return fmt.Errorf("a movement file needs the model %s, not %s", Replay, model)
	}
	_, err := s.timeOptions()
	return err
}

func (s Spec) ground() string { return strings.ToLower(s.Ground) }

func (s Spec) timeOptions() (table.TimeOptions, error) {
	unit, unitErr := table.ParseTimeUnit(s.TimeUnit)
	order, orderErr := table.ParseDateOrder(s.DateOrder)
	return table.TimeOptions{Unit: unit, DateOrder: order}, errors.Join(unitErr, orderErr)
}

// zeroOrWithin is false for NaN.
func zeroOrWithin(v, lowest, highest float64) bool { return v == 0 || v >= lowest && v <= highest }
