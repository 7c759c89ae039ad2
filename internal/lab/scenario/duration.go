package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	durationPart = regexp.MustCompile(`([\d.]+)\s*(\pL+)`)
	betweenParts = regexp.MustCompile(`(\pL)\s+(\d)`)
	spokenUnits  = map[string]string{
		"nsec": "ns", "usec": "us", "µsec": "us", "msec": "ms", "sec": "s", "secs": "s", "second": "s", "seconds": "s",
		"min": "m", "mins": "m", "minute": "m", "minutes": "m", "hour": "h", "hours": "h",
	}
)

// parseDuration takes each unit as a whole word, so that 5 mins is never 5ms, nor 1 30s 130s.
func parseDuration(text string) (time.Duration, error) {
	text = betweenParts.ReplaceAllString(strings.ToLower(text), "$1$2")
	d, err := time.ParseDuration(durationPart.ReplaceAllStringFunc(text, func(part string) string {
		m := durationPart.FindStringSubmatch(part)
		return m[1] + cmp.Or(spokenUnits[m[2]], m[2])
	}))
	if err != nil || d < 0 || d > maxTime {
		return 0, fmt.Errorf("is not a duration with a unit, such as 20ms, 30s or 1h30m, of at most %s", FormatDuration(maxTime))
	}
	return d, nil
}

// FormatDuration writes a duration as a scenario file would: 2h, not 2h0m0s.
func FormatDuration(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
