package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Missing is the time of a blank cell in an Optional column.
const Missing = time.Duration(math.MinInt64)

const day = 24 * time.Hour

// ErrNoUnit is wrapped by Times when it needs TimeOptions.Unit. Callers add the name of their option.
var ErrNoUnit = errors.New("has no unit, and the column's title states none, as time_ms would")

// TimeOptions supplies what a table may leave open.
type TimeOptions struct {
	// Unit is that of plain numbers, unless the title states one. A minute or a second also says what ends 12:34.
	Unit      time.Duration
	DateOrder DateOrder
}

// ParseTimeUnit reads the name of a unit from ns to days, as a title or an option spells it. Empty gives zero.
func ParseTimeUnit(name string) (time.Duration, error) {
	switch strings.ToLower(name) {
	case "":
		return 0, nil
	case "ns", "nanoseconds":
		return time.Nanosecond, nil
	case "us", "µs", "μs", "usec", "microseconds":
		return time.Microsecond, nil
	case "ms", "msec", "milliseconds":
		return time.Millisecond, nil
	case "s", "sec", "secs", "seconds":
		return time.Second, nil
	case "min", "mins", "minutes":
		return time.Minute, nil
	case "h", "hours":
		return time.Hour, nil
	case "d", "days":
		return day, nil
	}
	return 0, fmt.Errorf("time unit %.40q must be ns, us, ms, s, min, h or d", name)
}

// Times reads instants or lengths of time. Dates count from the Unix epoch, clock times from midnight and numbers from
// zero; a column holds only one of these kinds. Clock times that pass midnight from one row to the next keep counting.
func (c Column) Times(o TimeOptions) ([]time.Duration, error) {
	r := timeReader{table: c.table, TimeOptions: o}
	if c.Unit() != "" {
		r.Unit, r.unitErr = ParseTimeUnit(c.Unit())
	}
	return convert(c, Missing, r.read)
}

// HoldsClockTimes reports whether the column starts with a time of day that has no date, such as 18:12:05.
func (c Column) HoldsClockTimes() bool {
	return clockPattern.MatchString(c.table.rows.cell(0, c.index))
}

type timeReader struct {
	TimeOptions
	table   *Table
	unitErr error
	kind    string // of the cells so far
	// lastClock is the previous clock time, and days what midnights have added to it.
	lastClock, days time.Duration
}

func (r *timeReader) read(cell string) (time.Duration, error) {
	at, kind, err := r.readAnyKind(cell)
	if err == nil && r.kind != "" && kind != r.kind {
		return 0, fmt.Errorf("is %s, but the cell above is %s", kind, r.kind)
	}
	r.kind = kind
	return at, err
}

func (r *timeReader) readAnyKind(cell string) (at time.Duration, kind string, err error) {
	if v, err := r.table.number(cell); !errors.Is(err, errNotNumber) {
		if err == nil {
			at, err = r.scale(v)
		}
		return at, "a number", err
	}
	if clockPattern.MatchString(cell) {
		at, err = r.clock(cell)
		return at, "a clock time", err
	}
	order, err := r.table.dateOrder(cell, r.DateOrder)
	if err != nil {
		return 0, "", err
	}
	date, zoned, ok := readOrderedDate(cell, order)
	if !ok || date.Year() < 1900 || date.Year() > 2200 {
		return 0, "", errors.New("is not a time: write a number, 18:12:05 or 2024-06-30 18:12:05")
	}
	if kind = "a date with no zone"; zoned {
		kind = "a date with a zone"
	}
	return time.Duration(date.UnixNano()), kind, nil
}

func (r *timeReader) scale(v float64) (time.Duration, error) {
	switch {
	case r.unitErr != nil:
		return 0, fmt.Errorf("has the title's unit, but %w", r.unitErr)
	case r.Unit == 0:
		return 0, ErrNoUnit
	case math.Abs(v*float64(r.Unit)) > 4.5e18: // so that any two can be subtracted
		return 0, fmt.Errorf("is over 140 years in units of %v: is the unit right?", r.Unit)
	}
	whole, fraction := math.Modf(v)
	return time.Duration(whole)*r.Unit + time.Duration(math.Round(fraction*float64(r.Unit))), nil
}

func (r *timeReader) clock(cell string) (time.Duration, error) {
	at, ok := readClock(cell, r.Unit)
	switch {
	case !ok && strings.Count(cell, ":") == 1:
		return 0, errors.New("may be hours or minutes: write all three parts, as in 0:12:34")
	case !ok:
		return 0, errors.New("is not a time of day")
	case r.kind != "" && r.lastClock >= 23*time.Hour && r.lastClock < day && at < time.Hour:
		r.days += day
	case r.days > 0 && r.lastClock < time.Hour && at >= 23*time.Hour:
		r.days -= day
	}
	r.lastClock = at
	return at + r.days, nil
}

var clockPattern = regexp.MustCompile(`(?i)^(\d{1,4}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?\s?([AP]M)?$`)

// readClock reads h:mm:ss. With two parts, last says whether the second one is minutes or seconds.
func readClock(cell string, last time.Duration) (time.Duration, bool) {
	m := clockPattern.FindStringSubmatch(cell)
	if m == nil {
		return 0, false
	}
	hours, minutes, seconds, fraction, half := m[1], m[2], m[3], strings.Replace(m[4], ",", ".", 1), strings.ToUpper(m[5])
	switch {
	case seconds != "":
	case fraction != "" || half == "" && last == time.Second:
		hours, minutes, seconds = "0", hours, minutes
	case half != "" || last == time.Minute:
		seconds = "0"
	default:
		return 0, false
	}
	at, err := time.ParseDuration(hours + "h" + minutes + "m" + seconds + fraction + "s")
	if half != "" {
		if h, _ := strconv.Atoi(hours); h > 12 {
			return 0, false
		}
		if at %= 12 * time.Hour; half == "PM" {
			at += 12 * time.Hour
		}
	}
	return at, err == nil
}
