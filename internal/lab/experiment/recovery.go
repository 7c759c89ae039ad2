package experiment

import (
	"slices"
	"time"

	"github.com/quon/quon/internal/lab/scenario"
	"github.com/quon/quon/internal/score"
)

const (
	// recoveredAwareness is the share of its usual awareness that a mesh must regain.
	recoveredAwareness = 0.99
	// recoveredFor is how long a mesh must stay well to count as recovered.
	recoveredFor = 10 * time.Second
	// usualSamples is how many samples before the first event say what awareness is usual.
	usualSamples = 10
)

// health is a sample of the mesh, as far as one event can have harmed it.
type health struct {
	awareness     score.Figure
	whole, ghosts bool
}

// recoveries follows the mesh after each event of a scenario. Times count from the end of the warmup.
type recoveries struct {
	events []recovery
	// usual holds the awareness of the last samples before the first event.
	usual []score.Figure
	// sampled is the time of the last sample.
	sampled time.Duration
}

type recovery struct {
	scenario.Event
	// wellSince is the first of the latest samples that were all well, or 0 if the last was not.
	wellSince time.Duration
	// outcome is empty until it is certain.
	outcome score.Outcome
}

func newRecoveries(events []scenario.Event) recoveries {
	var r recoveries
	for _, e := range events {
		r.events = append(r.events, recovery{Event: e})
	}
	return r
}

// sample takes the whole mesh's awareness, and asks for the health after each event that is still being followed.
func (r *recoveries) sample(at time.Duration, awareness score.Figure, healthAfter func(event int) health) {
	r.sampled = at
	if at >= 0 && !slices.ContainsFunc(r.events, func(e recovery) bool { return e.At < at }) {
		r.usual = append(r.usual[max(len(r.usual)+1-usualSamples, 0):], awareness)
	}
	for i := range r.events {
		if e := &r.events[i]; e.outcome == "" && at > e.End() {
			h := healthAfter(i)
			e.judge(at, h.whole && h.awareness >= r.leastAwareness(), h.ghosts, r.overlapped(e, at))
		}
	}
}

// leastAwareness spares a mesh that is never fully aware, such as a crowd, from having that blamed on an event.
func (r *recoveries) leastAwareness() score.Figure {
	if len(r.usual) == 0 {
		return recoveredAwareness
	}
	return recoveredAwareness * slices.Sorted(slices.Values(r.usual))[len(r.usual)/2]
}

// overlapped reports whether damage at a time may be that of another event, which outlasts e.
func (r *recoveries) overlapped(e *recovery, at time.Duration) bool {
	return slices.ContainsFunc(r.events, func(other recovery) bool {
		return other.outcome != score.NoEffect && other.At < at && other.End() > e.End()
	})
}

// judge can tell whose ghosts are whose, but not which event split the mesh or blinded it.
func (e *recovery) judge(at time.Duration, sound, ghosts, overlapped bool) {
	switch {
	case !sound && overlapped && e.wellSince > 0:
		e.outcome = score.Recovered
	case !sound && overlapped:
		e.outcome = score.Overlapped
	case !sound || ghosts:
		e.wellSince = 0
	case e.wellSince == 0:
		e.wellSince = at
	case at-e.wellSince >= recoveredFor:
		e.outcome = score.Recovered
	}
}

func (r *recoveries) finish(res *score.Result) {
	res.Recovery = make([]*float64, len(r.events))
	res.RecoveryOutcome = make([]score.Outcome, len(r.events))
	for i, e := range r.events {
		switch {
		case e.outcome == score.Recovered:
			res.Recovery[i] = new((e.wellSince - e.End()).Seconds())
		case e.outcome == score.Overlapped || e.outcome == score.NoEffect:
		case e.wellSince > 0 || r.sampled-e.End() <= recoveredFor:
			e.outcome = score.TooShort
		default:
			e.outcome = score.NotRecovered
		}
		res.RecoveryOutcome[i] = e.outcome
	}
}
