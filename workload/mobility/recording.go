package mobility

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/quon/quon/geom"
)

const (
	// defaultJumpSpeed leaves room for vehicles: Fortnite's players ride at about 35 m/s.
	defaultJumpSpeed = 50
	maxSpan          = 10 * 365 * 24 * time.Hour
)

// recording is the tracks of all files, in metres, moved into a world that starts at zero.
type recording struct {
	tracks           []track
	world, jumpSpeed float64
	description      string
}

func newRecording(files []parsed, s Spec) (*recording, error) {
	r := &recording{jumpSpeed: cmp.Or(s.JumpSpeed, defaultJumpSpeed)}
	for _, file := range files {
		start, end := time.Duration(math.MaxInt64), time.Duration(math.MinInt64)
		for _, samples := range file.players {
			start, end = min(start, samples[0].at), max(end, samples[len(samples)-1].at)
		}
		if end-start < 0 || end-start > maxSpan {
			return nil, fmt.Errorf("the recording lasts over 10 years with times in units of %v: is the time unit right?", file.unit)
		}
		for _, samples := range file.players {
			for i, raw := range samples {
				samples[i] = sample{raw.at - start, raw.pos.Scale(file.metres)}
			}
			r.tracks = append(r.tracks, track{samples, max(end-start, 1)})
		}
	}
	if r.fitWorld(); !(r.world <= maxWorld) {
		return nil, fmt.Errorf("the tracks cover %.3g m, over the limit of %.0f m: set the scale, in metres per unit", r.world, maxWorld)
	}
	return r, r.describe(files[0])
}

// fitWorld keeps the file's coordinates unless they are negative or far from zero, as a map projection's are.
func (r *recording) fitWorld() {
	low, high := r.tracks[0].samples[0].pos, r.tracks[0].samples[0].pos
	for _, t := range r.tracks {
		for _, s := range t.samples {
			low = geom.Point{X: min(low.X, s.pos.X), Y: min(low.Y, s.pos.Y)}
			high = geom.Point{X: max(high.X, s.pos.X), Y: max(high.Y, s.pos.Y)}
		}
	}
	if min(low.X, low.Y) < 0 || max(low.X, low.Y) > max(high.X-low.X, high.Y-low.Y, 1000) {
		high = high.Sub(low)
		for _, t := range r.tracks {
			for i := range t.samples {
				t.samples[i].pos = t.samples[i].pos.Sub(low)
			}
		}
	}
	r.world = math.Ceil(max(high.X, high.Y, minWorld))
}

// describe words what was read, so that a wrong unit shows, and refuses tracks that are mostly jumps.
func (r *recording) describe(first parsed) error {
	var moves, jumps int
	var metres, elapsed float64
	for _, t := range r.tracks {
		for i, to := range t.samples[1:] {
			moves++
			if from := t.samples[i]; isJump(from, to, r.jumpSpeed) {
				jumps++
			} else {
				metres, elapsed = metres+from.pos.Dist(to.pos), elapsed+(to.at-from.at).Seconds()
			}
		}
	}
	units := fmt.Sprintf("read with lengths in units of %v m and numeric times in units of %v", first.metres, first.unit)
	if 2*jumps > moves+2 {
		return fmt.Errorf("%d of %d moves are faster than %v m/s, %s: set the scale, the time unit or the jump speed, or add a player column",
			jumps, moves, r.jumpSpeed, units)
	}
	r.description = fmt.Sprintf("%d recorded tracks in a world of %.0f m, mean speed %.3g m/s, %d teleports, %s",
		len(r.tracks), r.world, metres/max(elapsed, 1e-9), jumps, units)
	return nil
}
