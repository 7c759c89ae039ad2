package mobility

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quon/quon/geom"
)

// looksLikeBonnMotion tells its lines, which all start at time zero, from a table without a header.
func looksLikeBonnMotion(text string) bool {
	moves := isMarked3D(text)
	for _, line := range contentLines(text) {
		fields := 0
		for field := range strings.FieldsSeq(line) {
			if fields == 0 && field != "0.0" && field != "0" {
				return false
			}
			fields++
		}
		moves = moves || fields >= 6
	}
	return moves
}

func isMarked3D(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "#3D") || strings.Contains(text, "\n#3D")
}

// parseBonnMotion reads one player a line: the time, x and y of each waypoint, and z too in a file marked #3D.
func parseBonnMotion(name, text string) ([][]sample, error) {
	width := 3
	if isMarked3D(text) {
		width = 4
	}
	if holdsMoreNumbers(text, maxSamples*width) {
		return nil, fmt.Errorf("%s: more than the limit of %d positions", name, maxSamples)
	}
	var players [][]sample
	for number, line := range contentLines(text) {
		samples, err := parseWaypoints(line, width)
		if width == 3 && (err != nil || isInTwoPlaces(samples)) && fits3D(line) {
			return nil, fmt.Errorf("%s:%d: these numbers make a walk only if the file has z too: add the line #3D at its top", name, number)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		players = append(players, samples)
	}
	moves := slices.ContainsFunc(players, func(p []sample) bool { return len(p) > 1 })
	if !moves && slices.ContainsFunc(players, func(p []sample) bool { return p[0].at != 0 }) {
		return nil, fmt.Errorf("%s has one waypoint a line, but BonnMotion has one player a line: for a table, add the header time x y and end its name in .txt", name)
	}
	return players, nil
}

func fits3D(line string) bool {
	samples, err := parseWaypoints(line, 4)
	return err == nil && len(samples) > 1 && !isInTwoPlaces(samples)
}

func isInTwoPlaces(samples []sample) bool {
	for i := 1; i < len(samples); i++ {
		if samples[i].at == samples[i-1].at && samples[i].pos != samples[i-1].pos {
			return true
		}
	}
	return false
}

// holdsMoreNumbers lets a file over the limit be refused before its positions take memory.
func holdsMoreNumbers(text string, limit int) bool {
	for _, line := range contentLines(text) {
		for range strings.FieldsSeq(line) {
			if limit--; limit < 0 {
				return true
			}
		}
	}
	return false
}

func parseWaypoints(line string, width int) ([]sample, error) {
	var samples []sample
	var values []float64
	for field := range strings.FieldsSeq(line) {
		v, err := parseValue(field)
		if err != nil {
			return nil, err
		}
		if values = append(values, v); len(values) < width {
			continue
		}
		s := sample{seconds(values[0]), geom.Point{X: values[1], Y: values[2]}}
		if len(samples) > 0 && s.at < samples[len(samples)-1].at {
			return nil, fmt.Errorf("time goes back to %v at waypoint %d; BonnMotion lists time, x and y for each", values[0], len(samples)+1)
		}
		samples, values = append(samples, s), values[:0]
	}
	if len(values) > 0 {
		return nil, fmt.Errorf("the line ends inside a waypoint; BonnMotion lists %d numbers for each", width)
	}
	return samples, nil
}
