package mobility

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quon/quon/geom"
)

var ns2Line = regexp.MustCompile(`^(?:\$ns_?\s+at\s+(\S+)\s+"\s*)?\$node_\((\d{1,9})\)\s+(?:set\s+([XYZ])_\s+([^\s";]+)|setdest\s+(\S+)\s+(\S+)\s+([^\s";]+))\s*"?;?$`)

// ns2Order puts one coordinate of a node somewhere at once or, with no axis, starts a walk.
type ns2Order struct {
	at    time.Duration
	axis  string
	to    geom.Point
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
	node, _ = strconv.Atoi(m[2])
	var values [4]float64
	for i, field := range []string{m[1], m[4] + m[5], m[4] + m[6], m[7]} {
		if values[i], err = parseValue(cmp.Or(field, "0")); err != nil {
			return 0, order, err
		}
	}
	if values[0] < 0 || values[3] < 0 {
		return 0, order, errors.New("a time or a speed is negative")
	}
	return node, ns2Order{seconds(values[0]), m[3], geom.Point{X: values[1], Y: values[2]}, values[3]}, nil
}

func followOrders(orders []ns2Order) ([]sample, error) {
	if !placesAtStart(orders, "X") || !placesAtStart(orders, "Y") {
		return nil, errors.New("has no starting place: set its X_ and Y_")
	}
	// At any one time, a node is placed before it starts to walk.
	slices.SortStableFunc(orders, func(a, b ns2Order) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(len(b.axis), len(a.axis))) })
	samples := []sample{{}}
	for i, o := range orders {
		if o.axis == "Z" {
			continue
		}
		samples = cutAt(samples, o.at)
		now := samples[len(samples)-1]
		switch {
		case o.axis == "X":
			now.pos.X = o.to.X
		case o.axis == "Y":
			now.pos.Y = o.to.Y
		case o.speed > 0:
			now = sample{o.at + seconds(min(now.pos.Dist(o.to)/o.speed, maxValue)), o.to}
		}
		// Setting X_ and then Y_ is one move, and at the start it is none.
		if o.axis != "" && (o.at == 0 || orders[i-1].axis != "" && orders[i-1].axis != "Z" && orders[i-1].at == o.at) {
			samples = samples[:len(samples)-1]
		}
		samples = append(samples, now)
	}
	return samples, nil
}

func placesAtStart(orders []ns2Order, axis string) bool {
	return slices.ContainsFunc(orders, func(o ns2Order) bool { return o.axis == axis && o.at == 0 })
}

// cutAt makes samples end at a time, by waiting for it or by breaking off the last walk.
func cutAt(samples []sample, at time.Duration) []sample {
	last := &samples[len(samples)-1]
	if last.at < at {
		return append(samples, sample{at, last.pos})
	}
	if last.at > at {
		from := samples[len(samples)-2]
		*last = sample{at, from.pos.Add(last.pos.Sub(from.pos).Scale(float64(at-from.at) / float64(last.at-from.at)))}
	}
	return samples
}
