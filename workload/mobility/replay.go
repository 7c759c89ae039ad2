package mobility

import (
	"math"
	"sort"
	"time"

	"github.com/quon/quon/geom"
)

type sample struct {
	at  time.Duration
	pos geom.Point
}

// track is one recorded player: at least one sample, in order of time.
type track struct {
	samples []sample
	// span is the length of the whole file's recording, so that the players of one file stay in step.
	span time.Duration
	// jumpSpeed is the speed above which a move is a teleport.
	jumpSpeed float64
}

// replayer plays a track forwards, then backwards, and so on: starting over would add a teleport that nobody made.
type replayer struct {
	*track
	offset time.Duration
}

// mover deals the tracks out in rounds. The first round plays as recorded, and the golden ratio spreads the later
// ones evenly over time, however many there are.
func (r *recording) mover(slot int, seed key) Mover {
	t, round := &r.tracks[slot%len(r.tracks)], slot/len(r.tracks)
	var offset time.Duration
	if round > 0 {
		d := seed.draws(sharedStream)
		_, share := math.Modf(d.unit() + float64(round)*math.Phi)
		offset = time.Duration(share * 2 * float64(t.span))
	}
	return &replayer{t, offset}
}

func (r *replayer) At(t time.Duration) geom.Motion {
	if t = (max(t, 0) + r.offset) % (2 * r.span); t <= r.span {
		return r.recorded(t)
	}
	m := r.recorded(2*r.span - t)
	m.Vel = m.Vel.Scale(-1)
	return m
}

// recorded has the player stand still before its first sample, after its last, and while it waits for a jump.
func (r *replayer) recorded(t time.Duration) geom.Motion {
	next := sort.Search(len(r.samples), func(i int) bool { return r.samples[i].at > t })
	from := r.samples[max(next-1, 0)]
	if next == 0 || next == len(r.samples) || r.isJump(from, r.samples[next]) {
		return geom.Motion{Pos: from.pos}
	}
	to := r.samples[next]
	m := geom.Motion{Pos: from.pos, Vel: velocity(from, to)}.After(t - from.at)
	m.Pos = between(m.Pos, from.pos, to.pos)
	return m
}

func velocity(from, to sample) geom.Point {
	return to.pos.Sub(from.pos).Scale(1 / (to.at - from.at).Seconds())
}

func (t *track) isJump(from, to sample) bool {
	return from.pos.Dist(to.pos) > t.jumpSpeed*(to.at-from.at).Seconds()
}
