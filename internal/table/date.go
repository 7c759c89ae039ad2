package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read dates such as 01/02/2024. Empty leaves it to the other dates of the table.
type DateOrder string

// The two orders.
const (
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
)

// ErrAmbiguousDate is wrapped by Times when it needs TimeOptions.DateOrder. Callers add the name of their option.
var ErrAmbiguousDate = errors.New("may be day-first or month-first, and the other dates do not settle it")

// ParseDateOrder reads an option's value, which may be empty.
func ParseDateOrder(s string) (DateOrder, error) {
	if order := DateOrder(strings.ToLower(s)); order == "" || order == DayFirst || order == MonthFirst {
		return order, nil
	}
	return "", fmt.Errorf("date order %q must be %s or %s", s, DayFirst, MonthFirst)
}

var (
	// stampPattern splits a date from its time of day and zone.
	stampPattern = regexp.MustCompile(`(?i)^(.{6,30}?)(?:(?:,? +|T|_)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?) ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$`)
	yearLast     = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b`)
	dateLayouts  = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2/1/2006", "2/1/06", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006",
	}
	zoneLayouts = []string{"Z07:00", "Z0700", "Z07", "MST"}
)

// dayAndMonth returns the first two numbers of a date that ends in its year.
func dayAndMonth(cell string) (first, second int, ok bool) {
	m := yearLast.FindStringSubmatch(cell)
	if m == nil {
		return 0, 0, false
	}
	first, _ = strconv.Atoi(m[1])
	second, _ = strconv.Atoi(m[2])
	return first, second, true
}

// readDate reads a date in whichever order is possible, which is enough to tell it from a name.
func readDate(cell string) (at time.Time, zoned, ok bool) {
	if at, zoned, ok = readOrderedDate(cell, DayFirst); ok {
		return at, zoned, true
	}
	return readOrderedDate(cell, MonthFirst)
}

// readOrderedDate takes a date without a zone as UTC.
func readOrderedDate(cell string, order DateOrder) (at time.Time, zoned, ok bool) {
	m := stampPattern.FindStringSubmatch(strings.ReplaceAll(cell, "\u202f", " "))
	if m == nil {
		return at, false, false
	}
	date, clock, zone := m[1], m[2], strings.ToUpper(m[3])
	if order == MonthFirst {
		date = yearLast.ReplaceAllString(date, "$2/$1/$3")
	} else {
		date = yearLast.ReplaceAllString(date, "$1/$2/$3")
	}
	at, ok = parseAny(dateLayouts, date)
	if ok && clock != "" {
		var since time.Duration
		since, ok = readClock(clock, time.Minute)
		at, ok = at.Add(since), ok && since <= day
	}
	if ok && zone != "" {
		var sample time.Time
		sample, ok = parseAny(zoneLayouts, zone)
		_, offset := sample.Zone()
		at = at.Add(-time.Duration(offset) * time.Second)
	}
	return at, zone != "", ok
}

func parseAny(layouts []string, s string) (time.Time, bool) {
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// dateOrder settles the order of a cell's day and month.
func (t *Table) dateOrder(cell string, chosen DateOrder) (DateOrder, error) {
	first, second, ok := dayAndMonth(cell)
	if chosen != "" || !ok || first == second {
		return chosen, nil
	}
	switch h := t.learnHabits(); {
	case h.monthFirst && !h.dayFirst:
		return MonthFirst, nil
	case !h.monthFirst && (h.dayFirst || strings.Contains(cell[:3], ".")): // 01.02.2024 is day-first wherever it is written
		return DayFirst, nil
	}
	return "", ErrAmbiguousDate
}
