package mobility

import (
	"fmt"
	"math"

	"github.com/quon/quon/geom"
)

// mingledRows are enough for several turns of each of many players.
const mingledRows = 500

// checkIsOnePlayer refuses a player, whose rows are in order of time, if an unused column splits them into smooth tracks.
func (t *trackTable) checkIsOnePlayer(p tablePlayer) error {
	var rows []int
	var path []geom.Point
	for _, row := range p.rows {
		if len(rows) < mingledRows && !math.IsNaN(p.x[row]+p.y[row]) {
			rows = append(rows, row)
			path = append(path, geom.Point{X: p.x[row], Y: p.y[row]})
		}
	}
	for column, labels := range t.table.SampleUnread(rows) {
		if tellsApart(labels, path) {
			return fmt.Errorf(`%s: %.60q seems to tell players apart, since the rows jump between its values: title it "player", or remove it`, t.table.Name(), column.Name())
		}
	}
	return nil
}

// tellsApart is true if a few labels take turns, and most positions are far nearer the last with their label than the
// one before them.
func tellsApart(labels []string, path []geom.Point) bool {
	const farNearer = 4
	last := map[string]geom.Point{}
	resumed := 0
	for i, label := range labels {
		if own, seen := last[label]; seen && farNearer*own.Dist(path[i]) < path[i-1].Dist(path[i]) {
			resumed++
		}
		last[label] = path[i]
	}
	return 2*resumed > len(labels)
}
