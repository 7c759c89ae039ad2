package mobility

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/table"
)

// defaultJumpSpeed leaves room for vehicles: Fortnite's players ride at about 35 m/s.
const defaultJumpSpeed = 50

// trackTable is a table of positions whose ground may still be open.
type trackTable struct {
	// file is all of the result but its samples.
	file        parsed
	table       *table.Table
	times       []time.Duration
	coordinates []coordinates
	players     []tablePlayer
}

// coordinates holds a position for each row, with NaN for a blank. z is nil unless it may take the place of y.
type coordinates struct{ x, y, z []float64 }

// erase keeps a row from having a say in which axis is height.
func (c coordinates) erase(row int) {
	if c.z != nil {
		c.y[row] = math.NaN()
		c.z[row] = math.NaN()
	}
}

// readTrackTable reads rows of a time and a position: one position, with its player if there are several, or one for each.
func readTrackTable(name, text string, s Spec) (*trackTable, error) {
	all, err := table.ParseText(name, text)
	if err != nil {
		return nil, err
	}
	var labels []table.Column
	if column, named := all.Find(playerNames...); named {
		labels = append(labels, column)
	}
	t := &trackTable{file: parsed{jumpSpeed: cmp.Or(s.JumpSpeed, defaultJumpSpeed)}}
	t.table, t.file.notes = all.WithoutTotals(labels...)
	if t.times, t.file.clock, err = readTimes(t.table, s); err != nil {
		return nil, err
	}
	sets, err := findAxes(t.table)
	if err != nil {
		return nil, err
	}
	if err := t.readCoordinates(sets, s); err != nil {
		return nil, err
	}
	return t, t.findPlayers(sets)
}

func (t *trackTable) readCoordinates(sets []axisSet, s Spec) (err error) {
	if len(sets)*t.table.Len() > maxSamples {
		return fmt.Errorf("%s: more than the limit of %d positions", t.table.Name(), maxSamples)
	}
	grounds := make([][]table.Column, len(sets))
	for i, set := range sets {
		if grounds[i], err = set.onGround(t.table, s.ground()); err != nil {
			return err
		}
	}
	columns := slices.Concat(grounds...)
	if t.file.metres, err = commonUnit(t.table, columns, s); err != nil {
		return err
	}
	values, err := t.table.NumberColumns(columns)
	if err != nil {
		return err
	}
	for _, ground := range grounds {
		c := coordinates{x: values[0], y: values[1]}
		if len(ground) == 3 {
			c.z = values[2]
		}
		t.coordinates = append(t.coordinates, c)
		values = values[len(ground):]
	}
	var titles []string
	for _, column := range columns {
		titles = append(titles, column.Name())
	}
	t.file.notes = append(t.file.notes, "positions from "+table.ListLabels(titles))
	return nil
}

// tracks returns each player's samples. A row with a blank coordinate is a missing sample.
func (t *trackTable) tracks(yIsHeight bool) (parsed, error) {
	file := t.file
	var blanks, positions int
	var clashes []int
	var doubtful []string
	for _, p := range t.players {
		if yIsHeight && p.z != nil {
			p.y = p.z
		}
		samples, clashing := t.samplesOf(p)
		clashes = append(clashes, clashing...)
		if len(file.players) == 0 && len(samples) > 0 {
			if err := t.checkIsOnePlayer(p); err != nil {
				return parsed{}, err
			}
		}
		positions += len(samples)
		blanks += len(p.rows) - len(samples)
		if len(samples) > 0 {
			file.players = append(file.players, samples)
		}
		if len(samples) == 1 && len(t.players) > 1 || table.IsTotal(p.name) {
			doubtful = append(doubtful, p.name)
		}
	}
	if positions == 0 {
		return parsed{}, fmt.Errorf("%s holds no positions: every row has a blank coordinate", t.table.Name())
	}
	// A few of these are teleports. Many mean that rows of different players were taken as one's.
	if len(clashes) > 1 && len(clashes) > positions/10 {
		return parsed{}, t.table.Errorf(slices.Min(clashes),
			"one player is in two places at once, here and in %d more rows: title the column that names players \"player\", or write finer times", len(clashes)-1)
	}
	if blanks > 0 {
		file.notes = append(file.notes, fmt.Sprintf("blank positions in %s are missing samples (%d of %d)", t.table.Name(), blanks, blanks+positions))
	}
	if doubtful != nil {
		file.notes = append(file.notes, "taken for players, though they may sum up others: "+table.ListLabels(doubtful))
	}
	file.notes = append(file.notes, t.table.Ignored()...)
	return file, nil
}

// samplesOf also returns the rows that put the player in a second place at one time.
func (t *trackTable) samplesOf(p tablePlayer) (samples []sample, clashes []int) {
	slices.SortStableFunc(p.rows, func(a, b int) int { return cmp.Compare(t.times[a], t.times[b]) })
	samples = make([]sample, 0, len(p.rows))
	for _, row := range p.rows {
		s := sample{t.times[row], geom.Point{X: p.x[row], Y: p.y[row]}}
		if math.IsNaN(s.pos.X) || math.IsNaN(s.pos.Y) {
			continue
		}
		if n := len(samples); n > 0 && s.at == samples[n-1].at && s.pos != samples[n-1].pos {
			clashes = append(clashes, row)
		}
		samples = append(samples, s)
	}
	return samples, clashes
}
