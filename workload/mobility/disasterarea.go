package mobility

import (
	"fmt"
	"math"

	"github.com/quon/quon/geom"
)

// BonnMotion's DisasterArea model writes one number a line: the time, x, y and radio status of each waypoint.
const disasterAreaWidth = 4

func looksLikeDisasterArea(text string) bool {
	numbers := 0
	for _, line := range contentLines(text) {
		if _, err := parseValue(line); err != nil {
			return false
		}
		if numbers++; numbers == disasterAreaWidth {
			return true
		}
	}
	return false
}

// parseDisasterArea starts a player at each time of zero, since nothing else separates them.
func parseDisasterArea(name, text string) ([][]sample, error) {
	if holdsMoreNumbers(text, maxSamples*disasterAreaWidth) {
		return nil, fmt.Errorf("%s: more than the limit of %d positions", name, maxSamples)
	}
	const layout = "BonnMotion's DisasterArea lists time, x, y and status for each waypoint, and starts each player at time 0"
	var players [][]sample
	var values []float64
	for number, line := range contentLines(text) {
		v, err := parseValue(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if values = append(values, v); len(values) < disasterAreaWidth {
			continue
		}
		if v != math.Trunc(v) || v < 0 || v > 9 {
			return nil, fmt.Errorf("%s:%d: %v is no status; %s", name, number, v, layout)
		}
		s := sample{seconds(values[0]), geom.Point{X: values[1], Y: values[2]}}
		switch last := len(players) - 1; {
		case s.at == 0:
			players = append(players, []sample{s})
		case last >= 0 && s.at >= players[last][len(players[last])-1].at:
			players[last] = append(players[last], s)
		default:
			return nil, fmt.Errorf("%s:%d: the waypoint that ends here has its time, %v, out of order; %s", name, number, values[0], layout)
		}
		values = values[:0]
	}
	if len(values) > 0 {
		return nil, fmt.Errorf("%s ends inside a waypoint; %s", name, layout)
	}
	return players, nil
}
