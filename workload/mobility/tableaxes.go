package mobility

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/quon/quon/internal/table"
)

var metresIn = map[string]float64{
	"": 1, "m": 1, "metres": 1, "meters": 1, "cm": 0.01, "centimetres": 0.01, "centimeters": 0.01,
	"mm": 0.001, "millimetres": 0.001, "millimeters": 0.001, "km": 1000, "kilometres": 1000, "kilometers": 1000, "ft": 0.3048, "feet": 0.3048,
}

func axisNames(axis string) []string {
	names := strings.Fields(strings.ReplaceAll("? ?_pos pos_? ?_position position_? ?_coord ?_coordinate loc_? location_?", "?", axis))
	if compass, ok := map[string]string{"x": "easting", "y": "northing"}[axis]; ok {
		names = append(names, compass)
	}
	return names
}

// axisSet is the columns of one position, by axis.
type axisSet struct {
	// owner is the rest of their titles, as ann is of ann_x. It is empty for plain titles.
	owner   string
	columns map[string]table.Column
}

// findAxes returns the table's plain x, y and z, or else the sets that have their owners in their titles.
func findAxes(t *table.Table) ([]axisSet, error) {
	plain := axisSet{columns: map[string]table.Column{}}
	for _, axis := range []string{"x", "y", "z"} {
		if column, ok := t.Find(axisNames(axis)...); ok {
			plain.columns[axis] = column
		}
	}
	if _, northing := t.Find("northing"); northing {
		delete(plain.columns, "z")
	}
	if len(plain.columns) > 1 {
		return []axisSet{plain}, nil
	}
	sets, err := findOwnedAxes(t)
	if len(sets) == 0 && err == nil {
		return []axisSet{plain}, nil
	}
	return sets, err
}

var (
	titleWords = regexp.MustCompile(`\p{Lu}?\p{Ll}+|[\p{Lu}\p{Lo}]+|\d+`)
	// otherVectors are words in the titles of what has axes too, but is no position.
	otherVectors = []string{"v", "vel", "velocity", "speed", "acc", "accel", "acceleration", "rot", "rotation", "dir", "direction"}
)

func findOwnedAxes(t *table.Table) ([]axisSet, error) {
	var sets []axisSet
	numbers := map[string]int{}
	for i, title := range t.Header() {
		owner, axis, ok := splitAxis(title, t.Column(i).Unit())
		if !ok {
			continue
		}
		if _, known := numbers[owner]; !known {
			numbers[owner] = len(sets)
			sets = append(sets, axisSet{owner, map[string]table.Column{}})
		}
		columns := sets[numbers[owner]].columns
		if twin, taken := columns[axis]; taken {
			return nil, fmt.Errorf("%s: %.60q and %.60q are the same player's %s: rename one", t.Name(), twin.Name(), title, axis)
		}
		columns[axis] = t.Column(i)
	}
	return sets, nil
}

// splitAxis reads a title such as x1, ann_x or "Bo X (cm)". Of several axes, the last counts, so that a player may be named X.
func splitAxis(title, unit string) (owner, axis string, ok bool) {
	var words []string
	for _, word := range titleWords.FindAllString(title, -1) {
		words = append(words, strings.ToLower(word))
	}
	if n := len(words); n > 0 && words[n-1] == unit {
		words = words[:n-1]
	}
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(otherVectors, word) }) {
		return "", "", false
	}
	for i, word := range slices.Backward(words) {
		if word == "x" || word == "y" || word == "z" {
			return strings.Join(slices.Delete(words, i, i+1), " "), word, true
		}
	}
	return "", "", false
}

// onGround returns the two columns that span the ground. If the data must decide between y and z, it returns all three.
func (a axisSet) onGround(t *table.Table, ground string) ([]table.Column, error) {
	_, hasY := a.columns["y"]
	_, hasZ := a.columns["z"]
	switch {
	case ground != "":
	case hasZ && !hasY:
		ground = "xz"
	case hasZ && a.metres("z") == a.metres("x"):
		ground = "xyz"
	default:
		ground = "xy"
	}
	var columns []table.Column
	for _, axis := range strings.Split(ground, "") {
		column, ok := a.columns[axis]
		if !ok && a.owner != "" {
			return nil, fmt.Errorf("%s has no %s column for %.60q: title a pair for each player, as in ann_x and ann_y", t.Name(), axis, a.owner)
		}
		if !ok {
			_, err := t.Require(axisNames(axis)...)
			return nil, cmp.Or(err, fmt.Errorf("%s has a northing, so its ground is xy", t.Name()))
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (a axisSet) metres(axis string) float64 {
	if column, ok := a.columns[axis]; ok {
		return metresIn[column.Unit()]
	}
	return 0
}

// commonUnit returns the metres in one unit of the columns.
func commonUnit(t *table.Table, columns []table.Column, s Spec) (float64, error) {
	metres := cmp.Or(s.Scale, metresIn[columns[0].Unit()])
	for _, column := range columns {
		if metres == 0 || cmp.Or(s.Scale, metresIn[column.Unit()]) != metres {
			return 0, fmt.Errorf("%s: %.60q: x and y need one unit of m, cm, mm, km or ft, or else mobility.scale (--movement-scale), in metres per unit", t.Name(), column.Name())
		}
	}
	if s.Scale != 0 || columns[0].Unit() != "" {
		return metres, nil
	}
	return metres, t.CheckUnit("m", func(word string) float64 { return metresIn[word] }, "as mobility.scale (--movement-scale)")
}
