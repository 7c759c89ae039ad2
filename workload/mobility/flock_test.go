package mobility

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/quon/quon/geom"
)

// freeGroup jostles with no guide and no checkpoints: the model as the QuON evaluation defines it.
func freeGroup(seed key, size, steps int) [][]geom.Point {
	const settle, stride = 3000, 5.0 / 6
	d := seed.draws(0)
	j, pos, waypoint := newJostler(size), make([]geom.Point, size), square(1000).anywhere(&d)
	for i := range pos {
		pos[i] = disc{geom.Point{X: 500, Y: 500}, 4}.anywhere(&d)
	}
	var frames [][]geom.Point
	for range settle + steps {
		if slices.ContainsFunc(pos, func(p geom.Point) bool { return p.Dist(waypoint) <= stride }) {
			waypoint = square(1000).anywhere(&d)
		}
		j.steer(pos, waypoint)
		pos = slices.Clone(pos)
		for i := range pos {
			pos[i] = pos[i].Add(j.headings[i].Scale(stride))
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
	const seeds, steps = 6, 3600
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
		if spacing < 3 || spacing > 6 {
			t.Errorf("size %d: members are a median %.1f m apart, want 3 to 6", size, spacing)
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
