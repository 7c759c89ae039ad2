package mobility

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/geom"
)

// plainHeading is the jostling rule in its plainest reading, for one member.
func plainHeading(self int, pos, headings []geom.Point, waypoint geom.Point) geom.Point {
	var along, away geom.Point
	for other, p := range pos {
		if gap := p.Sub(pos[self]); other != self && gap.Dot(gap) < 1.58*1.58 && gap.Dot(headings[self]) >= 0 {
			along, away = along.Add(headings[other]), away.Sub(gap)
		}
	}
	return withLength(withLength(waypoint.Sub(pos[self]), 0.25).Add(withLength(along, 0.1)).Add(withLength(away, 0.05)), 1)
}

// freeGroup follows that rule with no guide and no checkpoints.
func freeGroup(seed key, size, steps int) [][]geom.Point {
	const settle, stride = 1200, 5.0 / 6
	d := seed.draws(0)
	headings, pos, waypoint := make([]geom.Point, size), make([]geom.Point, size), square(1000).anywhere(&d)
	for i := range pos {
		pos[i] = disc{geom.Point{X: 500, Y: 500}, 4}.anywhere(&d)
	}
	var frames [][]geom.Point
	for range settle + steps {
		if slices.ContainsFunc(pos, func(p geom.Point) bool { return p.Dist(waypoint) <= stride }) {
			waypoint = square(1000).anywhere(&d)
		}
		before, headed := pos, slices.Clone(headings)
		pos = slices.Clone(pos)
		for i := range pos {
			headings[i] = plainHeading(i, before, headed, waypoint)
			pos[i] = pos[i].Add(headings[i].Scale(stride))
		}
		frames = append(frames, pos)
	}
	return frames[settle:]
}

func guidedGroup(seed key, size, steps int) [][]geom.Point {
	f := newFlock(seed, size, 1000, 5)
	frames := make([][]geom.Point, steps)
	for step := range frames {
		for i := range size {
			from, _ := f.stepOf(i, int64(step))
			frames[step] = append(frames[step], from)
		}
	}
	return frames
}

// difficulty returns how often a second dead reckoning errs by 0.25 m, and the median distance between members.
func difficulty(group func(key, int, int) [][]geom.Point, size int) (corrections, spacing float64) {
	const steps = 3600
	seeds := min(48, 2400/(size*size)) // a step costs the square of the size
	var gaps []float64
	for seed := range key(seeds) {
		frames := group(seed, size, steps)
		for i := range size {
			var predicted, stride geom.Point
			for step, frame := range frames[:steps-1] {
				if predicted = predicted.Add(stride); predicted.Dist(frame[i]) > 0.25 {
					predicted, stride = frame[i], frames[step+1][i].Sub(frame[i])
					corrections++
				}
				if step%30 == 0 {
					gaps = append(gaps, frame[i].Dist(frame[(i+1)%size]))
				}
			}
		}
	}
	slices.Sort(gaps)
	return corrections / float64(seeds*size) / (steps * stepTime).Seconds(), gaps[len(gaps)/2]
}

func TestGroupsAreFormedAndAsHardToPredictAsFreeOnes(t *testing.T) {
	for _, size := range []int{5, 10, 20, 40} {
		free, freeSpacing := difficulty(freeGroup, size)
		got, spacing := difficulty(guidedGroup, size)
		t.Logf("size %d: %.2f corrections/s (free %.2f), %.1f m apart (free %.1f)", size, got, free, spacing, freeSpacing)
		if got < free {
			t.Errorf("size %d needs %.2f corrections a second, a free group %.2f", size, got, free)
		}
		// The evaluation's groups are 3 to 6 m apart. Under the same rule, free or not, small ones pack tighter.
		if least := min(3, freeSpacing); spacing < least || spacing > 6 {
			t.Errorf("size %d: members are a median %.1f m apart, want %.1f to 6", size, spacing, least)
		}
	}
}

func TestTrueNeighborsMatchTheReference(t *testing.T) {
	for size, want := range map[int]float64{1: 5.3, 5: 9.0, 10: 13.6, 20: 23.5, 40: 42.0} {
		movers := moversOf(t, Spec{Speed: 5, GroupSize: size}, 500)
		got := 0.0
		const samples = 6
		for i := range samples {
			got += meanNeighbors(movers, time.Duration(i)*40*time.Second) / samples
		}
		t.Logf("size %d: %.1f neighbours, reference %.1f", size, got, want)
		if math.Abs(got/want-1) > 0.2 {
			t.Errorf("size %d: %.1f true neighbours, want within 20%% of %.1f", size, got, want)
		}
	}
}
