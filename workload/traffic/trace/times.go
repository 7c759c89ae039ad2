package trace

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quon/quon/workload/table"
)

// Times reads a column of times, and names the flag that settles what it leaves open.
func Times(column table.Column, options table.TimeOptions) ([]time.Duration, error) {
	times, err := column.Times(options)
	switch {
	case errors.Is(err, table.ErrNoUnit):
		err = fmt.Errorf("%w: give --time-unit", err)
	case errors.Is(err, table.ErrAmbiguousDate):
		err = fmt.Errorf("%w: give --date-order", err)
	}
	return times, err
}

// readTimes takes bare numbers in the one unit that gives gaps a game could have, and says so.
func readTimes(column table.Column, flows []int, p *pass) ([]time.Duration, error) {
	options := p.options.Times
	times, noUnit := Times(column, options)
	if !errors.Is(noUnit, table.ErrNoUnit) {
		return times, noUnit
	}
	numbers, err := column.Numbers()
	if err != nil {
		return nil, err
	}
	gap := medianGap(numbers, flows)
	// The range spans a factor of 1,000, as the units do, so at most one fits.
	const shortest, longest = float64(2 * time.Millisecond), float64(2 * time.Second)
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"seconds", time.Second}, {"milliseconds", time.Millisecond}, {"microseconds", time.Microsecond}, {"nanoseconds", 1}} {
		if scaled := gap * float64(unit.length); scaled >= shortest && scaled < longest {
			p.warn("times have no unit and are taken as %s, which makes the median gap %.3g ms (--time-unit changes that)",
				unit.name, scaled/float64(time.Millisecond))
			options.Unit = unit.length
			return Times(column, options)
		}
	}
	return nil, noUnit
}

// medianGap leaves out gaps of 0, which no unit changes. It is 0 if there are no others.
func medianGap(times []float64, flows []int) float64 {
	var gaps []float64
	last := map[int]float64{}
	for i, flow := range flows {
		if previous, seen := last[flow]; seen && flow != noFlow && times[i] != previous {
			gaps = append(gaps, max(times[i]-previous, previous-times[i]))
		}
		last[flow] = times[i]
	}
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}
