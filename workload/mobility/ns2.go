package mobility

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quon/quon/geom"
)

var ns2Line = regexp.MustCompile(`^(?:\$ns_?\s+at\s+(\S+)\s+"\s*)?\$node_\((\d{1,9})\)\s+(?:set\s+([XYZ])_\s+([^\s";]+)|setdest\s+(\S+)\s+(\S+)\s+(?:([^\s";]+)\s+)?([^\s";]+))\s*"?;?$`)

// place has a height, since a stated speed is along the slope.
type place struct {
	ground geom.Point
	height float64
}

// ns2Order puts one coordinate of a node somewhere at once or, with no axis, starts a walk.
type ns2Order struct {
	at   time.Duration
	axis string
	to   place
	// level is set for a walk that names no height.
	level bool
	speed float64
}

// parseNS2 reads the movement scripts of ns-2, as its setdest tool and BonnMotion write them.
func parseNS2(name, text string) ([][]sample, error) {
	// Counted first, because parsing that many takes seconds.
	if strings.Count(text, "$node_(") > maxSamples/2 {
		return nil, fmt.Errorf("%s: more than the limit of %d lines of ns-2", name, maxSamples/2)
	}
	orders := map[int][]ns2Order{}
	for number, line := range contentLines(text) {
		// $god_ lines hold hop counts for radio routing.
		if strings.Contains(line, "god_") {
			continue
		}
		node, order, err := parseNS2Line(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		orders[node] = append(orders[node], order)
	}
	var players [][]sample
	for _, node := range slices.Sorted(maps.Keys(orders)) {
		samples, err := followOrders(orders[node])
		if err != nil {
			return nil, fmt.Errorf("%s: node %d %w", name, node, err)
		}
		players = append(players, samples)
	}
	return players, nil
}

func parseNS2Line(line string) (node int, order ns2Order, err error) {
	var m []string
	if len(line) < 1000 {
		m = ns2Line.FindStringSubmatch(line)
	}
	if m == nil {
		return 0, order, fmt.Errorf(`%.60q is neither $node_(0) set X_ 1.5 nor $ns_ at 2 "$node_(0) setdest X Y SPEED"`, line)
	}
	if node, err = strconv.Atoi(m[2]); err != nil {
		return 0, order, err
	}
	// A set order's one value stands for each coordinate.
	var values [5]float64
	for i, field := range []string{m[1], m[4] + m[5], m[4] + m[6], m[4] + m[7], m[8]} {
		if values[i], err = parseValue(cmp.Or(field, "0")); err != nil {
			return 0, order, err
		}
	}
	if values[0] < 0 || values[4] < 0 {
		return 0, order, errors.New("a time or a speed is negative")
	}
	to := place{geom.Point{X: values[1], Y: values[2]}, values[3]}
	return node, ns2Order{at: seconds(values[0]), axis: m[3], to: to, level: m[7] == "", speed: values[4]}, nil
}

func followOrders(orders []ns2Order) ([]sample, error) {
	if !placesAtStart(orders, "X") || !placesAtStart(orders, "Y") {
		return nil, errors.New("has no starting place: set its X_ and Y_")
	}
	// At any one time, a node is placed before it starts to walk.
	slices.SortStableFunc(orders, func(a, b ns2Order) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(len(b.axis), len(a.axis))) })
	path := ns2Path{{}}
	for _, o := range orders {
		path.follow(o)
	}
	samples := make([]sample, len(path))
	for i, w := range path {
		samples[i] = sample{w.at, w.ground}
	}
	return samples, nil
}

func placesAtStart(orders []ns2Order, axis string) bool {
	return slices.ContainsFunc(orders, func(o ns2Order) bool { return o.axis == axis && o.at == 0 })
}

// ns2Path is the waypoints of one node, in order of time. It is never empty.
type ns2Path []ns2Waypoint

type ns2Waypoint struct {
	at time.Duration
	place
}

func (p *ns2Path) last() *ns2Waypoint { return &(*p)[len(*p)-1] }

func (p *ns2Path) follow(o ns2Order) {
	switch o.axis {
	case "X":
		p.jump(o.at).ground.X = o.to.ground.X
	case "Y":
		p.jump(o.at).ground.Y = o.to.ground.Y
	case "Z":
		// A height that is set while a node walks does not stop it.
		p.last().height = o.to.height
	default:
		p.walk(o)
	}
}

// jump returns the waypoint to change. Setting X_ and then Y_ is one move, and at the start it is none.
func (p *ns2Path) jump(at time.Duration) *ns2Waypoint {
	p.cutAt(at)
	if n := len(*p); at > 0 && (*p)[n-2].at < at {
		*p = append(*p, *p.last())
	}
	return p.last()
}

func (p *ns2Path) walk(o ns2Order) {
	p.cutAt(o.at)
	from := *p.last()
	if o.level {
		o.to.height = from.height
	}
	if length := math.Hypot(from.ground.Dist(o.to.ground), o.to.height-from.height); length > 0 && o.speed > 0 {
		// Rounded up, so that the walk is no faster than stated.
		lasts := time.Duration(math.Ceil(min(length/o.speed, maxValue) * float64(time.Second)))
		*p = append(*p, ns2Waypoint{o.at + lasts, o.to})
	}
}

// cutAt makes the path end at a time, by waiting for it or by breaking off the last walk.
func (p *ns2Path) cutAt(at time.Duration) {
	last := p.last()
	if last.at < at {
		*p = append(*p, ns2Waypoint{at, last.place})
	} else if last.at > at {
		from := (*p)[len(*p)-2]
		share := float64(at-from.at) / float64(last.at-from.at)
		last.at = at
		last.ground = from.ground.Add(last.ground.Sub(from.ground).Scale(share))
		last.height = from.height + (last.height-from.height)*share
	}
}
