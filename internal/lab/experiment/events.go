package experiment

import (
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/internal/lab/scenario"
)

func (r *run) applyEvents() {
	due := func(at time.Duration) bool { return at+r.warmup <= r.planned && at+r.warmup > r.planned-tick }
	// Ends go first, so that one fault can begin just as another of its kind is over.
	for _, e := range r.scenario.Events {
		switch {
		case !due(e.End()):
		case e.Kind == scenario.Partition:
			r.conditions.Heal()
		case e.Kind == scenario.Loss:
			r.conditions.SetLoss(r.scenario.Network.Loss)
		}
	}
	for i, e := range r.scenario.Events {
		switch {
		case !due(e.At):
		case e.Kind == scenario.Crash:
			for _, m := range r.crash(e.Share) {
				r.measure.crashedBy[m.ID()] = i
			}
		case e.Kind == scenario.Teleport:
			r.teleport(e.Share)
		case due(e.End()): // over within the tick
		case e.Kind == scenario.Partition:
			r.partition(e.Share)
		case e.Kind == scenario.Loss:
			r.conditions.SetLoss(e.Share)
		}
	}
}

func (r *run) crash(share float64) (crashed []*trackedNode) {
	crashed = r.pick(share)
	r.stop(crashed, func(*trackedNode) bool { return false })
	return crashed
}

func (r *run) partition(share float64) {
	var hosts []int
	for _, m := range r.pick(share) {
		hosts = append(hosts, m.slot)
	}
	r.conditions.Partition(hosts)
}

func (r *run) teleport(share float64) {
	for _, m := range r.pick(share) {
		m.Teleport(geom.Point{X: r.rng.Float64(), Y: r.rng.Float64()}.Scale(r.factory.World()))
	}
}
