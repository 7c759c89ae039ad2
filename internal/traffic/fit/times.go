package fit

import (
	"fmt"
	"time"

	"github.com/quon/quon/internal/table"
	"github.com/quon/quon/internal/traffic/trace"
)

const day = 24 * time.Hour

func eventTimes(t *table.Table, options table.TimeOptions) ([]time.Duration, error) {
	column, err := t.Require(trace.TimeTitles...)
	if err != nil {
		return nil, err
	}
	times, err := trace.Times(column, options)
	if err != nil {
		return nil, err
	}
	return times, trace.AddDates(t, column, times, options)
}

// loginTimes gives logins that come with a length a start of 0. One between two times of day may pass midnight.
func (r *Result) loginTimes(t *table.Table, options table.TimeOptions) (starts, ends []time.Duration, err error) {
	start, _ := t.Find(startTitles...)
	end, found := t.Find(endTitles...)
	if !found {
		starts = make([]time.Duration, t.Len())
		for i, text := range start.Texts() {
			if text == "" { // such as a row of totals
				starts[i] = table.Missing
			}
		}
		length, _ := t.Find(lengthTitles...)
		ends, err = trace.Times(length.Optional(), options)
		return starts, ends, err
	}
	if starts, err = trace.Times(start.Optional(), options); err != nil {
		return nil, nil, err
	}
	if ends, err = trace.Times(end.Optional(), options); err != nil || !trace.HoldsClockTimes(end, ends) {
		return starts, ends, err
	}
	overnight := 0
	for i, at := range ends {
		if at != table.Missing && starts[i] != table.Missing {
			ends[i] = starts[i] + ((at-starts[i])%day+day)%day
			if at%day < starts[i]%day {
				overnight++
			}
		}
	}
	if overnight > 0 {
		r.Notes = append(r.Notes, fmt.Sprint("logins that end at an earlier time of day than they start are taken to pass midnight: ", overnight))
	}
	return starts, ends, nil
}
