package experiment

import (
	"math"
	"slices"
	"time"
)

const (
	// joinAddresses is how many a node starts with, of nodes alive at that moment.
	joinAddresses = 3
	never         = time.Duration(math.MaxInt64)
)

// member is a live node. Its slot is its host in the network, and picks its movement and its group.
type member struct {
	Node
	slot    int
	started time.Duration
	// leaves is when its play time ends, and negative once it has stopped.
	leaves   time.Duration
	graceful bool
	// counted is the last reading of its counters.
	counted Counters
	ready   bool
}

func (m *member) isReady() bool {
	m.ready = m.ready || m.Ready()
	return m.ready
}

// startDue spreads the first joins over the first half of the warmup.
func (r *run) startDue() error {
	due := r.scenario.Nodes
	if half := r.warmup / 2; r.planned < half {
		due = min(int(float64(due)*float64(r.planned)/float64(half))+1, due)
	}
	for ; r.founders < due; r.founders++ {
		if err := r.start(r.joinOrder[r.founders], true); err != nil {
			return err
		}
	}
	return nil
}

// start adds a node. One of the first population is taken to be in the middle of its play time.
func (r *run) start(slot int, midSession bool) error {
	birth := Birth{Host: slot, Player: r.cast.Player(slot, r.rng.Uint64(), r.now)}
	for len(birth.Seeds) < min(joinAddresses, len(r.members)) {
		if seed := r.members[r.rng.IntN(len(r.members))].Node; !slices.Contains(birth.Seeds, seed) {
			birth.Seeds = append(birth.Seeds, seed)
		}
	}
	node, err := r.engine.Start(birth)
	if err != nil {
		return err
	}
	stays := r.scenario.Churn.Or(r.cast.PlayTime())
	draw := stays.Session
	if midSession {
		draw = stays.Residual
	}
	stay, graceful := draw(r.rng)
	m := &member{Node: node, slot: slot, started: r.now, leaves: r.now + stay, graceful: graceful}
	r.nextLeave = min(r.nextLeave, m.leaves)
	r.members = append(r.members, m)
	r.joins.pending = append(r.joins.pending, m)
	return nil
}

// replaceLeavers ends the play times that are up. A new player takes each slot, so groups outlive their members.
func (r *run) replaceLeavers() error {
	if r.now < r.nextLeave {
		return nil
	}
	r.nextLeave = never
	var leavers []*member
	for _, m := range r.members {
		if m.leaves <= r.now {
			leavers = append(leavers, m)
		} else {
			r.nextLeave = min(r.nextLeave, m.leaves)
		}
	}
	r.stop(leavers, func(m *member) bool { return m.graceful })
	for _, m := range leavers {
		if err := r.start(m.slot, false); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) stop(members []*member, gracefully func(*member) bool) {
	for _, m := range members {
		r.measure.traffic.Merge(m.TakeTallies())
		r.measure.departed[m.ID()] = r.now
		r.joins.abandon(m, r.now)
		m.Stop(gracefully(m))
		m.leaves = -1
	}
	r.stopped = append(r.stopped, members...)
	r.members = slices.DeleteFunc(r.members, func(m *member) bool { return m.leaves < 0 })
}

// pick returns a random share of the live nodes, seeds included.
func (r *run) pick(share float64) []*member {
	picked := slices.Clone(r.members)
	r.rng.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return picked[:int(math.Round(share*float64(len(picked))))]
}
