package netem

import (
	"fmt"
	"regexp"

	"github.com/quon/quon/internal/table"
)

var (
	oneWayTitle    = regexp.MustCompile(`(?i)(one|1)[ _-]?way|^owd|half[ _-]?(rtt|round|ping)|rtt[ _-]?(half|/ ?2)`)
	roundTripTitle = regexp.MustCompile(`(?i)rtt|round[ _-]?trip`)
	// otherTimes are measured beside delays, and in the same unit.
	otherTimes = regexp.MustCompile(`(?i)jitter|ipdv|mdev|stdev|std(\b|_|dev)|deviation|varia|timeout|timestamp|interval`)
)

// checkTitles refuses a table that says its numbers are something other than they would be read as.
func checkTitles(t *table.Table, title, statedUnit string) error {
	if otherTimes.MatchString(title) {
		return fmt.Errorf("%s: %.60q is no delay: give round trips, titled such as rtt_ms", t.Name(), title)
	}
	if statedUnit == "" {
		if err := t.CheckTimeUnit("ms", "after the path, as in "+t.Name()+":us"); err != nil {
			return err
		}
	}
	if oneWayTitle.MatchString(title) || roundTripTitle.MatchString(title) {
		return nil
	}
	return t.CheckRemarks(func(text string) bool {
		return oneWayTitle.MatchString(text) && !roundTripTitle.MatchString(text)
	}, `says one way, but the numbers would be read as round trips: title them "one way" or "rtt", in the corner or above their column`)
}
