package table

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func timesOf(t *testing.T, title string, o TimeOptions, cells ...string) ([]time.Duration, error) {
	return tableOf(t, title+";n\n"+strings.Join(cells, ";1\n")+";1\n").Column(0).Times(o)
}

var (
	june30       = time.Duration(time.Date(2024, 6, 30, 0, 0, 0, 0, time.UTC).UnixNano())
	evening      = 18*time.Hour + 12*time.Minute
	spelledTimes = map[string]time.Duration{
		"2024-06-30":                  june30,
		"2024-06-30 18:12:00.746374":  june30 + evening + 746374*time.Microsecond,
		"2024-06-30T18:12:00Z":        june30 + evening,
		"2024-06-30T23:42:00+05:30":   june30 + evening,
		"2024-06-30 14:12:00 -0400":   june30 + evening,
		"2024/06/30 18:12 UTC":        june30 + evening,
		"30/06/2024 18:12":            june30 + evening,
		"30.06.24 18:12:00,5":         june30 + evening + time.Second/2,
		"6/30/2024, 6:12 PM":          june30 + evening,
		"30 Jun 2024 18:12":           june30 + evening,
		"June 30, 2024 12:00:01 am":   june30 + time.Second,
		"01.07.2024":                  june30 + day,
		"18:12:00":                    evening,
		"6:12 pm":                     evening,
		"28:21.5":                     28*time.Minute + 21500*time.Millisecond,
		"Sun, 30 Jun 2024 18:12:00 Z": june30 + evening,
	}
)

func TestSpellingsOfTime(t *testing.T) {
	for cell, want := range spelledTimes {
		if got, err := timesOf(t, "t", TimeOptions{}, cell); err != nil || got[0] != want {
			t.Errorf("%q: %v, %v, want %v", cell, got, err, want)
		}
	}
}

func TestDateOrderComesFromTheWholeTableOrTheOption(t *testing.T) {
	july1 := june30 + day
	for _, c := range []struct {
		order DateOrder
		cells []string
	}{
		{"", []string{"01/07/2024", "30/06/2024"}}, {"", []string{"07/01/2024", "06/30/2024"}},
		{DayFirst, []string{"01/07/2024"}}, {MonthFirst, []string{"07/01/2024"}},
	} {
		if got, err := timesOf(t, "t", TimeOptions{DateOrder: c.order}, c.cells...); err != nil || got[0] != july1 {
			t.Errorf("%v: %v, %v", c, got, err)
		}
	}
	for _, cells := range [][]string{{"01/07/2024", "02/07/2024"}, {"30/06/2024", "06/30/2024"}} {
		if _, err := timesOf(t, "t", TimeOptions{}, cells...); !errors.Is(err, ErrAmbiguousDate) {
			t.Errorf("%v: error %v", cells, err)
		}
	}
}

func TestNumbersNeedAUnit(t *testing.T) {
	if _, err := timesOf(t, "time", TimeOptions{}, "5"); !errors.Is(err, ErrNoUnit) {
		t.Errorf("error %v", err)
	}
	for title, want := range map[string]time.Duration{"time": 2500 * time.Millisecond, "time_ms": 2500 * time.Microsecond, "Time [µs]": 2500} {
		if got, err := timesOf(t, title, TimeOptions{Unit: time.Second}, "2,5"); err != nil || got[0] != want {
			t.Errorf("%s: %v, %v", title, got, err)
		}
	}
}

func TestClockTimesKeepCountingPastMidnight(t *testing.T) {
	got, err := timesOf(t, "t", TimeOptions{}, "23:59:59", "00:00:01", "23:59:58", "00:00:02")
	if want := []time.Duration{day - time.Second, day + time.Second, day - 2*time.Second, day + 2*time.Second}; err != nil || !slices.Equal(got, want) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestBadTimesNameTheCause(t *testing.T) {
	for want, cells := range map[string][]string{
		"may be hours or minutes":    {"12:34"},
		"is not a time:":             {"2024-02-30"},
		"is not a time of day":       {"13:00:00 PM"},
		"the cell above is a number": {"5", "10:00:00"},
		"is a date with no zone":     {"2024-06-30T10:00Z", "2024-06-30T11:00"},
		"is the unit right":          {"1719771120000"},
	} {
		if _, err := timesOf(t, "t", TimeOptions{Unit: time.Hour}, cells...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: error %v, want %q", cells, err, want)
		}
	}
}

func TestRealLoginLog(t *testing.T) {
	dir := os.Getenv("QUON_TEST_DATA")
	if dir == "" {
		t.Skip("QUON_TEST_DATA is not set")
	}
	table, err := Read(filepath.Join(dir, "sessions", "minecraft.csv"))
	if err != nil {
		t.Fatal(err)
	}
	column, _ := table.Find("end_time")
	ends, err := column.Optional().Times(TimeOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if first, known := ends[0], slices.DeleteFunc(ends, func(d time.Duration) bool { return d == Missing }); table.Len() != 1535 || len(known) != 1533 || first != june30+evening+12*time.Minute {
		t.Errorf("%d logins, %d with an end, the first at %v", table.Len(), len(known), first)
	}
}
