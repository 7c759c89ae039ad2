package score

import (
	"encoding/json"
	"math"
)

// Figure is a number that is unknown if there was nothing to take it from. JSON has null for that.
type Figure float64

// Unknown is the Figure of no samples. Arithmetic keeps it unknown, and every comparison with it is false.
func Unknown() Figure { return Figure(math.NaN()) }

// Ratio is unknown over an empty whole.
func Ratio[N ~int | ~int64 | ~uint64 | ~float64](part, whole N) Figure {
	if whole == 0 {
		return Unknown()
	}
	return Figure(part) / Figure(whole)
}

// Known reports whether the figure has a value.
func (f Figure) Known() bool { return !math.IsNaN(float64(f)) }

// MarshalJSON implements json.Marshaler.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Figure) UnmarshalJSON(text []byte) error {
	*f = Unknown() // null leaves it so
	return json.Unmarshal(text, (*float64)(f))
}

// Average collects the figures that are known. The zero value is ready.
type Average struct {
	sum, most Figure
	count     int
}

// Add takes a figure that is not negative.
func (a *Average) Add(f Figure) {
	if f.Known() {
		a.sum += f
		a.most = max(a.most, f)
		a.count++
	}
}

// Mean is unknown if no figure was.
func (a *Average) Mean() Figure { return Ratio(a.sum, Figure(a.count)) }

// Max is unknown if no figure was.
func (a *Average) Max() Figure {
	if a.count == 0 {
		return Unknown()
	}
	return a.most
}
