package quality

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/quon/quon/internal/table"
)

// maxRatings keeps a fit to seconds.
const maxRatings = 10_000

// ReadRatings reads a table with one row for each opinion. docs/quality.md lists its columns.
func ReadRatings(path string) (Ratings, error) {
	t, err := table.Read(path)
	if err != nil {
		return Ratings{}, err
	}
	return ratingsFrom(t)
}

func ratingsFrom(t *table.Table) (Ratings, error) {
	if t.Len() > maxRatings {
		return Ratings{}, fmt.Errorf("%s has %d ratings, over the limit of %d: average those with equal conditions", t.Name(), t.Len(), maxRatings)
	}
	s := sheet{table: t, unread: slices.Clone(t.Header()), conditions: make([]Conditions, t.Len())}
	var r Ratings
	if err := errors.Join(s.readDelay(), s.readJitter(), s.readLoss(), s.readAllowances()); err != nil {
		return r, err
	}
	for row, c := range s.conditions {
		if err := c.Validate(); err != nil {
			return r, t.Errorf(row, "%w", err)
		}
	}
	var qualityErr, effortErr error
	r.Quality, qualityErr = s.scale("quality", "game_quality", "mos_gqe", "mos", "rating")
	r.Effort, effortErr = s.scale("effort", "playing_effort", "mos_gpe")
	if err := errors.Join(qualityErr, effortErr); err != nil {
		return r, err
	}
	if len(r.Quality)+len(r.Effort) == 0 {
		return r, fmt.Errorf("%s has no ratings: it needs a header row, with scores from 1 to 5 under quality or effort", t.Name())
	}
	r.Ignored = s.unread
	r.Notes = t.SkippedLines()
	return r, nil
}

// sheet is a table of ratings being read.
type sheet struct {
	table      *table.Table
	unread     []string
	conditions []Conditions
}

func (s *sheet) find(names ...string) (table.Column, bool) {
	column, ok := s.table.Find(names...)
	if ok {
		s.unread = slices.DeleteFunc(s.unread, func(title string) bool { return title == column.Name() })
	}
	return column, ok
}

func (s *sheet) readDelay() error {
	if column, ok := s.find("rtt", "ping", "round_trip", "round_trip_time"); ok {
		return s.readTimes(column, func(c *Conditions, rtt time.Duration) { c.Delay = rtt / 2 })
	}
	if column, ok := s.find("one_way_delay", "one_way_latency", "one_way"); ok {
		return s.readTimes(column, func(c *Conditions, delay time.Duration) { c.Delay = delay })
	}
	if column, ok := s.find("delay", "latency", "lag"); ok {
		return fmt.Errorf("%s: %q may be a round trip or one way: title it rtt_ms or one_way_delay_ms", s.table.Name(), column.Name())
	}
	return nil
}

func (s *sheet) readJitter() error {
	column, ok := s.find("jitter")
	if !ok {
		return nil
	}
	return s.readTimes(column, func(c *Conditions, jitter time.Duration) { c.Jitter = jitter })
}

func (s *sheet) readTimes(column table.Column, set func(*Conditions, time.Duration)) error {
	times, err := column.Times(table.TimeOptions{})
	for row, d := range times {
		set(&s.conditions[row], d)
	}
	return err
}

func (s *sheet) readLoss() error {
	column, isShare := s.find("loss_share", "loss_ratio", "loss_fraction")
	whole := 1.0
	if !isShare {
		var ok bool
		if column, ok = s.find("loss", "packet_loss"); !ok {
			return nil
		}
		switch column.Unit() {
		case "%", "pct", "percent":
			whole = 100
		case "share", "ratio", "fraction":
		default:
			return fmt.Errorf("%s: %q may be a percentage or a share from 0 to 1: title it loss_percent or loss_share", s.table.Name(), column.Name())
		}
	}
	return s.readNumbers(column, func(c *Conditions, loss float64) { c.Loss = loss / whole })
}

// readAllowances reads the terms that are not the network's, and how bursty its loss is.
func (s *sheet) readAllowances() (err error) {
	for _, term := range []struct {
		names []string
		set   func(*Conditions, float64)
	}{
		{[]string{"burst_ratio"}, func(c *Conditions, v float64) { c.BurstRatio = v }},
		{[]string{"client_impairment", "igcd"}, func(c *Conditions, v float64) { c.Client = v }},
		{[]string{"server_impairment", "igs"}, func(c *Conditions, v float64) { c.Server = v }},
		{[]string{"experience"}, func(c *Conditions, v float64) { c.Experience = v }},
	} {
		if column, ok := s.find(term.names...); ok {
			err = errors.Join(err, s.readNumbers(column, term.set))
		}
	}
	return err
}

func (s *sheet) readNumbers(column table.Column, set func(*Conditions, float64)) error {
	numbers, err := column.Numbers()
	for row, v := range numbers {
		set(&s.conditions[row], v)
	}
	return err
}

// scale reads one column of scores. A row may leave it blank.
func (s *sheet) scale(names ...string) (ratings []Rating, err error) {
	column, ok := s.find(names...)
	if !ok {
		return nil, nil
	}
	scores, err := column.Optional().Numbers()
	for row, score := range scores {
		if math.IsNaN(score) {
			continue
		}
		if err := within(column.Name(), score, 1, 5); err != nil {
			return nil, s.table.Errorf(row, "%w", err)
		}
		ratings = append(ratings, Rating{s.conditions[row], score})
	}
	return ratings, err
}
