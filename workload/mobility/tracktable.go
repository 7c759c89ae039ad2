package mobility

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/workload/table"
)

var (
	timeNames   = []string{"time", "timestamp", "t", "video_time", "game_time", "date_time", "elapsed", "seconds", "date"}
	xNames      = []string{"x", "x_pos", "pos_x", "x_position", "position_x", "x_coord", "x_coordinate", "loc_x", "location_x", "easting"}
	yNames      = []string{"y", "y_pos", "pos_y", "y_position", "position_y", "y_coord", "y_coordinate", "loc_y", "location_y", "northing", "z", "z_pos", "pos_z"}
	playerNames = []string{"player", "player_id", "player_name", "node", "node_id", "avatar", "avatar_id", "user", "user_id", "entity", "entity_id", "agent", "track", "track_id", "id", "name"}
	metresIn    = map[string]float64{"": 1, "m": 1, "metres": 1, "meters": 1, "cm": 0.01, "mm": 0.001, "km": 1000, "ft": 0.3048}
)

// parseTrackTable reads rows of time, x, y and, if there are several players, a player.
func parseTrackTable(name, text string, s Spec) (parsed, error) {
	t, err := table.ParseText(name, text)
	if err != nil {
		return parsed{}, err
	}
	var file parsed
	times, err := file.readTimes(t, s)
	if err != nil {
		return parsed{}, err
	}
	xs, err := file.readLengths(t, xNames, s)
	if err != nil {
		return parsed{}, err
	}
	ys, err := file.readLengths(t, yNames, s)
	if err != nil {
		return parsed{}, err
	}
	rowsOf, err := rowsByPlayer(t)
	if err != nil {
		return parsed{}, err
	}
	clashes, firstClash := 0, t.Len()
	for _, rows := range rowsOf {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
		samples := make([]sample, len(rows))
		for i, row := range rows {
			samples[i] = sample{times[row], geom.Point{X: xs[row], Y: ys[row]}}
			if i > 0 && samples[i].at == samples[i-1].at && samples[i].pos != samples[i-1].pos {
				clashes, firstClash = clashes+1, min(firstClash, row)
			}
		}
		file.players = append(file.players, samples)
	}
	// A few of these are teleports. Many mean that rows of different players were taken as one's.
	if clashes > 1 && clashes > t.Len()/10 {
		return parsed{}, t.Errorf(firstClash, "one player is in two places at once, here and in %d more rows: title the column that names players \"player\", or write finer times", clashes-1)
	}
	return file, nil
}

func (p *parsed) readTimes(t *table.Table, s Spec) ([]time.Duration, error) {
	options, err := s.timeOptions()
	if err != nil {
		return nil, err
	}
	column, err := t.Require(timeNames...)
	if err != nil {
		return nil, err
	}
	stated, _ := table.ParseTimeUnit(column.Unit()) // Times refuses an unknown one if it matters
	p.unit = cmp.Or(stated, options.Unit, time.Second)
	times, err := column.Times(options)
	if errors.Is(err, table.ErrNoUnit) {
		options.Unit = p.unit
		times, err = column.Times(options)
	}
	if errors.Is(err, table.ErrAmbiguousDate) {
		err = fmt.Errorf("%w: write 2024-06-30, or set mobility.date_order to %s or %s", err, table.DayFirst, table.MonthFirst)
	}
	return times, err
}

func (p *parsed) readLengths(t *table.Table, names []string, s Spec) ([]float64, error) {
	column, err := t.Require(names...)
	if err != nil {
		return nil, err
	}
	metres := cmp.Or(s.Scale, metresIn[column.Unit()])
	if metres == 0 || p.metres != 0 && metres != p.metres {
		return nil, fmt.Errorf("%s: %.60q: x and y need one unit of m, cm, mm, km or ft, or else mobility.scale, in metres per unit", t.Name(), column.Name())
	}
	p.metres = metres
	return column.Numbers()
}

// rowsByPlayer groups the rows, with players in the order of their first row.
func rowsByPlayer(t *table.Table) ([][]int, error) {
	names := make([]string, t.Len())
	column, named := t.Find(playerNames...)
	if named {
		names = column.Texts()
	}
	var rowsOf [][]int
	numbers := map[string]int{}
	for row, name := range names {
		if named && name == "" {
			return nil, t.Errorf(row, "%.60s has no value", column.Name())
		}
		name = strings.ToLower(name)
		if _, known := numbers[name]; !known {
			numbers[name], rowsOf = len(rowsOf), append(rowsOf, nil)
		}
		rowsOf[numbers[name]] = append(rowsOf[numbers[name]], row)
	}
	if named && len(rowsOf) == t.Len() && t.Len() > 1 {
		return nil, fmt.Errorf("%s: %.60q differs in every row, so no player moves: if it only numbers the rows, title it \"row\"", t.Name(), column.Name())
	}
	return rowsOf, nil
}
