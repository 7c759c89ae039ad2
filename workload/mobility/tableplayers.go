package mobility

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/quon/quon/internal/table"
)

var playerNames = []string{
	"player", "player_id", "player_name", "node", "node_id", "avatar", "avatar_id", "user", "user_id", "entity", "entity_id", "agent", "track", "track_id", "id", "name",
	"client", "client_id", "actor", "actor_name", "pawn", "character", "game_object", "game_object_name", "object",
}

// tablePlayer is where one player's positions are in a table.
type tablePlayer struct {
	name string
	rows []int
	coordinates
}

// findPlayers takes a player from each set of columns, or from each name in the column of players.
func (t *trackTable) findPlayers(sets []axisSet) error {
	column, named := t.table.Find(playerNames...)
	var owners []string
	for _, set := range sets {
		owners = append(owners, set.owner)
	}
	switch {
	case named && len(sets) == 1:
		t.file.notes = append(t.file.notes, fmt.Sprintf("players from %.60q", column.Name()))
		return t.groupRows(column)
	case named && !isRowNumber(column):
		return fmt.Errorf("%s has players in %.60q, and the positions %s: title the one to replay x and y", t.table.Name(), column.Name(), table.ListLabels(owners))
	case len(sets) == 1:
		t.file.notes = append(t.file.notes, "no column names players, so a file is one player")
	default:
		t.file.notes = append(t.file.notes, "players from the titles: "+table.ListLabels(owners))
	}
	rows := make([]int, t.table.Len())
	for row := range rows {
		rows[row] = row
	}
	for i, owner := range owners {
		t.players = append(t.players, tablePlayer{owner, rows, t.coordinates[i]})
	}
	return nil
}

func isRowNumber(column table.Column) bool {
	cells := column.Texts()
	slices.Sort(cells)
	return len(slices.Compact(cells)) == len(cells)
}

// groupRows lists the players in the order of their first row.
func (t *trackTable) groupRows(column table.Column) error {
	numbers := map[string]int{}
	for row, name := range column.Texts() {
		key := table.LabelKey(name)
		if key == "" {
			return t.table.Errorf(row, "%.60s has no value", column.Name())
		}
		if _, known := numbers[key]; !known {
			numbers[key] = len(t.players)
			t.players = append(t.players, tablePlayer{name: name, coordinates: t.coordinates[0]})
		}
		p := &t.players[numbers[key]]
		p.rows = append(p.rows, row)
	}
	if len(t.players) == t.table.Len() && len(t.players) > 1 {
		return fmt.Errorf("%s: %.60q differs in every row, so no player moves: if it only numbers the rows, title it \"row\"", t.table.Name(), column.Name())
	}
	t.dropSums()
	return nil
}

// dropSums knows totals by their numbers: a last row, whatever the language of its label, or a Total that recurs.
func (t *trackTable) dropSums() {
	t.players = slices.DeleteFunc(t.players, func(p tablePlayer) bool {
		first := p.rows[0]
		suspect := first == t.table.Len()-1 || strings.EqualFold(p.name, "total")
		if !suspect || first < 2 || !endsInSum(p.x[:first+1]) || !endsInSum(p.y[:first+1]) {
			return false
		}
		for _, row := range p.rows {
			t.file.notes = append(t.file.notes, t.table.TotalsNote(row))
			p.erase(row)
		}
		return true
	})
}

func endsInSum(values []float64) bool {
	last, sum := len(values)-1, 0.0
	for _, v := range values[:last] {
		if !math.IsNaN(v) {
			sum += v
		}
	}
	// Spreadsheets round what they show.
	return math.Abs(values[last]-sum) <= math.Abs(sum)/1000
}
