package fit

import (
	"slices"
	"strings"
	"time"

	"github.com/quon/quon/workload/table"
	"github.com/quon/quon/workload/traffic/trace"
)

const day = 24 * time.Hour

// holdsClockTimes tells 18:12:05 from a number, and from a date, which is decades after the epoch.
func holdsClockTimes(column table.Column, times []time.Duration) bool {
	i := slices.IndexFunc(times, func(at time.Duration) bool { return at != table.Missing })
	return i >= 0 && times[i] < 365*day && strings.Contains(column.Texts()[i], ":")
}

// eventTimes also reads logs that keep the date and the time of day in two columns.
func eventTimes(t *table.Table, options table.TimeOptions) ([]time.Duration, error) {
	column, err := t.Require(trace.TimeTitles...)
	if err != nil {
		return nil, err
	}
	times, err := trace.Times(column, options)
	dateColumn, dated := t.Find("date")
	if err != nil || !dated || !holdsClockTimes(column, times) {
		return times, err
	}
	dates, err := trace.Times(dateColumn, options)
	for i, date := range dates {
		times[i] = date + times[i]%day
	}
	return times, err
}

// loginTimes gives logins that come with a length a start of 0. One between two times of day may pass midnight.
func loginTimes(t *table.Table, options table.TimeOptions) (starts, ends []time.Duration, err error) {
	end, found := t.Find(endTitles...)
	if !found {
		length, _ := t.Find(lengthTitles...)
		ends, err = trace.Times(length.Optional(), options)
		return make([]time.Duration, t.Len()), ends, err
	}
	start, _ := t.Find(startTitles...)
	if starts, err = trace.Times(start.Optional(), options); err != nil {
		return nil, nil, err
	}
	if ends, err = trace.Times(end.Optional(), options); err != nil || !holdsClockTimes(end, ends) {
		return starts, ends, err
	}
	for i, at := range ends {
		if at != table.Missing && starts[i] != table.Missing {
			ends[i] = starts[i] + ((at-starts[i])%day+day)%day
		}
	}
	return starts, ends, nil
}
