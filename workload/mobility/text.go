package mobility

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"
)

// contentLines yields each line, trimmed and with its number, but for blank ones and comments.
func contentLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}

// maxValue keeps any time in seconds, and the sum of two, within a time.Duration.
const maxValue = 4e9

// parseValue reads a number as programs write them.
func parseValue(field string) (float64, error) {
	v, err := strconv.ParseFloat(field, 64)
	if err != nil || !(math.Abs(v) <= maxValue) {
		return 0, fmt.Errorf("%.60q is not a number with a decimal point, of at most %g", field, maxValue)
	}
	return v, nil
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
