package mobility

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/quon/quon/internal/table"
)

var (
	timeNames  = []string{"time", "timestamp", "t", "video_time", "game_time", "date_time", "elapsed", "seconds", "date", "Time.time"}
	frameNames = []string{"frame", "frame_id", "frame_number", "frame_no", "frame_index", "frames", "tick", "ticks", "step", "time_step"}
)

// readTimes returns the time of each row, and words how it was read.
func readTimes(t *table.Table, s Spec) (times []time.Duration, clock string, err error) {
	column, timeErr := t.Require(timeNames...)
	frames, framed := t.Find(frameNames...)
	timed := timeErr == nil
	if timed && slices.Contains(frameNames, column.Unit()) {
		frames = column
		framed = true
		timed = false
	}
	// Godot's ticks_msec counts time, not frames.
	if framed && !timed && hasTimeUnit(frames) {
		column = frames
		timed = true
		framed = false
	}
	switch {
	case s.FrameRate != 0 && framed:
		return readFrames(t, frames, s.FrameRate)
	case s.FrameRate != 0:
		return nil, "", fmt.Errorf("%s has no column of frames for the frame rate: title one \"frame\", or leave the rate out", t.Name())
	case timed:
		return readInstants(t, column, s)
	case framed:
		return nil, "", fmt.Errorf("%s counts time in %.60q: set mobility.frame_rate (--movement-frame-rate) to how many make a second", t.Name(), frames.Name())
	}
	return nil, "", timeErr
}

func hasTimeUnit(column table.Column) bool {
	unit, err := table.ParseTimeUnit(column.Unit())
	return err == nil && unit != 0
}

func readFrames(t *table.Table, column table.Column, rate float64) ([]time.Duration, string, error) {
	frames, err := column.Numbers()
	if err != nil {
		return nil, "", err
	}
	times := make([]time.Duration, len(frames))
	for row, frame := range frames {
		if math.Abs(frame/rate) > maxValue {
			return nil, "", t.Errorf(row, "frame %v is over a century at %v a second: is the frame rate right?", frame, rate)
		}
		times[row] = seconds(frame / rate)
	}
	return times, fmt.Sprintf("%.60q at %v a second", column.Name(), rate), nil
}

func readInstants(t *table.Table, column table.Column, s Spec) ([]time.Duration, string, error) {
	options, err := s.timeOptions()
	if err != nil {
		return nil, "", err
	}
	stated, _ := table.ParseTimeUnit(column.Unit()) // Times refuses an unknown one if it matters
	unit := cmp.Or(stated, options.Unit, time.Second)
	times, err := column.Times(options)
	if errors.Is(err, table.ErrNoUnit) {
		if err := t.CheckTimeUnit("s", "as mobility.time_unit (--movement-time-unit)"); err != nil {
			return nil, "", err
		}
		options.Unit = unit
		times, err = column.Times(options)
	}
	if err == nil && column.HoldsClockTimes() {
		err = addDates(t, times, options)
	}
	if errors.Is(err, table.ErrAmbiguousDate) {
		err = fmt.Errorf("%w: write 2024-06-30, or set mobility.date_order (--movement-date-order) to %s or %s", err, table.DayFirst, table.MonthFirst)
	}
	return times, fmt.Sprintf("times from %.60q, numbers in units of %v", column.Name(), unit), err
}

// addDates puts each time of day on the date in its row, if the table has several. Otherwise its days would mingle.
func addDates(t *table.Table, times []time.Duration, options table.TimeOptions) error {
	column, dated := t.Find("date")
	if !dated || column.HoldsClockTimes() || len(slices.Compact(column.Texts())) == 1 {
		return nil
	}
	const day = 24 * time.Hour
	options.Unit = day // spreadsheets number their days
	dates, err := column.Times(options)
	for row, date := range dates {
		times[row] = date + times[row]%day
	}
	return err
}
