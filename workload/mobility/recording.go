package mobility

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/quon/quon/geom"
)

const (
	maxSpan = 10 * 365 * 24 * time.Hour
	// maxNotes keeps the description of a folder readable.
	maxNotes = 12
)

// recording is the tracks of all files, in metres, moved into a world that starts at zero.
type recording struct {
	tracks      []track
	world       float64
	description string
}

// newRecording takes the notes that are about all the files.
func newRecording(files []parsed, notes []string) (*recording, error) {
	r := &recording{}
	for _, file := range files {
		start, end := time.Duration(math.MaxInt64), time.Duration(math.MinInt64)
		for _, samples := range file.players {
			start, end = min(start, samples[0].at), max(end, samples[len(samples)-1].at)
		}
		if end-start < 0 || end-start > maxSpan {
			return nil, fmt.Errorf("the recording lasts over 10 years with %s: is the time unit right?", file.clock)
		}
		for _, samples := range file.players {
			for i, raw := range samples {
				samples[i] = sample{raw.at - start, raw.pos.Scale(file.metres)}
			}
			r.tracks = append(r.tracks, track{samples, max(end-start, 1), file.jumpSpeed})
		}
	}
	if corner := r.fitWorld(); corner != (geom.Point{}) {
		notes = append(notes, fmt.Sprintf("the world starts at %.8g,%.8g m of the file's coordinates", corner.X, corner.Y))
	}
	if !(r.world <= maxWorld) {
		return nil, fmt.Errorf("the tracks cover %.3g m, over the limit of %.0f m: set the scale, in metres per unit", r.world, maxWorld)
	}
	return r, r.describe(files, notes)
}

// fitWorld keeps the file's coordinates unless they are negative or far from zero, as a map projection's are.
// It returns the point that became zero.
func (r *recording) fitWorld() (corner geom.Point) {
	low, high := r.tracks[0].samples[0].pos, r.tracks[0].samples[0].pos
	for _, t := range r.tracks {
		for _, s := range t.samples {
			low = geom.Point{X: min(low.X, s.pos.X), Y: min(low.Y, s.pos.Y)}
			high = geom.Point{X: max(high.X, s.pos.X), Y: max(high.Y, s.pos.Y)}
		}
	}
	if min(low.X, low.Y) < 0 || max(low.X, low.Y) > max(high.X-low.X, high.Y-low.Y, 1000) {
		corner = low
		high = high.Sub(low)
		for _, t := range r.tracks {
			for i := range t.samples {
				t.samples[i].pos = t.samples[i].pos.Sub(low)
			}
		}
	}
	r.world = math.Ceil(max(high.X, high.Y, minWorld))
	return corner
}

// describe words what was read, so that a wrong unit shows, and refuses tracks that cannot be played.
func (r *recording) describe(files []parsed, notes []string) error {
	var units []string
	for _, file := range files {
		units = append(units, fmt.Sprintf("read with lengths in units of %v m and %s", file.metres, file.clock))
		notes = append(notes, file.notes...)
	}
	p := r.measure()
	if 2*p.jumps > p.moves+2 {
		return fmt.Errorf("%d of %d moves are faster than %v m/s, %s: set the scale, the time unit or the jump speed, or add a player column",
			p.jumps, p.moves, files[0].jumpSpeed, joinNotes(units))
	}
	if p.fastest > MaxSpeed {
		return fmt.Errorf("a player moves at %.6g m/s, %s, but a position update carries at most %v m/s: set the scale or, for a table, a lower jump speed",
			p.fastest, joinNotes(units), MaxSpeed)
	}
	r.description = fmt.Sprintf("%d recorded tracks in a world of %.0f m, mean speed %.3g m/s, %d teleports, %s",
		len(r.tracks), r.world, p.metres/max(p.seconds, 1e-9), p.jumps, joinNotes(append(units, notes...)))
	return nil
}

// pace sums up the moves of a recording. All but the counts leave out the jumps.
type pace struct {
	moves, jumps    int
	metres, seconds float64
	// fastest is along either axis, as the wire's limit is.
	fastest float64
}

func (r *recording) measure() (p pace) {
	for _, t := range r.tracks {
		for i, to := range t.samples[1:] {
			p.moves++
			if from := t.samples[i]; t.isJump(from, to) {
				p.jumps++
			} else if to.at > from.at {
				p.metres += from.pos.Dist(to.pos)
				p.seconds += (to.at - from.at).Seconds()
				v := velocity(from, to)
				p.fastest = max(p.fastest, math.Abs(v.X), math.Abs(v.Y))
			}
		}
	}
	return p
}

// joinNotes says once what many files have in common.
func joinNotes(notes []string) string {
	var distinct []string
	for _, note := range notes {
		if slices.Contains(distinct, note) {
			continue
		}
		if len(distinct) == maxNotes {
			return strings.Join(distinct, "; ") + "; and more"
		}
		distinct = append(distinct, note)
	}
	return strings.Join(distinct, "; ")
}
