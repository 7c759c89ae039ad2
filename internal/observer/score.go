package observer

import (
	"maps"
	"slices"
	"time"

	"github.com/quon/quon/internal/score"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload"
)

// judge turns the answers of one round after another into frames.
type judge struct {
	scorer score.Scorer
	// beliefs is the memory behind the last frame's views.
	beliefs []score.Belief
	// crawled is set once a round has ended with no node left to ask for the first time.
	crawled bool
}

// frame scores the round under way. The frame is valid until the next call.
func (j *judge) frame(r *roster, now time.Time) score.Frame {
	var groups [forgotten + 1][]*knownNode
	for _, m := range r.nodes {
		s := m.standing(now)
		groups[s] = append(groups[s], m)
	}
	answers, newcomers, unseen := groups[answering], groups[newcomer], groups[silent]
	j.crawled = j.crawled || len(answers) > 0 && len(newcomers) == 0
	// A few newcomers are players who have just joined. Many are a part of the mesh that has yet to be seen.
	if !j.crawled || len(newcomers) > 1+len(answers)/5 {
		newcomers, unseen = nil, append(unseen, newcomers...)
	}
	// A steady order keeps the map's avatars from trading places where they overlap.
	slices.SortFunc(answers, func(a, b *knownNode) int { return a.target.ID.Compare(b.target.ID) })

	f := score.Frame{Scorer: &j.scorer, Ledger: &r.traffic.ledger, Views: j.views(r, answers, newcomers)}
	f.World, f.AoI = commonWorld(answers)
	f.Second = j.scorer.Score(f.Views, f.AoI)
	r.traffic.settle(r.instant, f.AoI)
	countUnseen(&f.Second, len(unseen))
	f.Second.SentBytes, f.Second.HopLatency = sentBytes(answers), hopLatency(answers)
	for _, m := range slices.Concat(unseen, groups[lost]) {
		f.Unreachable = append(f.Unreachable, score.Unreachable{ID: m.target.ID, Pos: m.pos})
	}
	return f
}

// views moves every position, true or believed, on to the round's instant.
func (j *judge) views(r *roster, answers, newcomers []*knownNode) []score.View {
	views := make([]score.View, 0, len(answers)+len(newcomers))
	j.beliefs = j.beliefs[:0]
	for _, m := range answers {
		s, first, early := m.snapshot, len(j.beliefs), m.clock.until(r.instant)
		for _, n := range s.Neighbors {
			if target := r.nodes[n.ID]; target != nil && target.snapshot != nil {
				n.Pos = n.Pos.Add(target.snapshot.Motion.Vel.Scale(early.Seconds()))
			}
			j.beliefs = append(j.beliefs, score.Belief{ID: n.ID, Pos: n.Pos, Roles: n.Roles})
		}
		views = append(views, score.View{
			ID: m.target.ID, Pos: s.Motion.After(early).Pos, Counted: score.Counts(s.Ready, s.Age),
			Activity: s.Meta[workload.ActivityKey], EffectiveAoI: s.EffectiveAoI, Neighbors: j.beliefs[first:],
		})
	}
	// With a view, though an uncounted one, a newcomer is nobody's ghost.
	for _, m := range newcomers {
		views = append(views, score.View{ID: m.target.ID, Pos: m.pos})
	}
	return views
}

// countUnseen adds nodes that are unconnected, unaware and outside the largest component, for all that is known.
func countUnseen(s *score.Second, unseen int) {
	if unseen == 0 {
		return
	}
	seen := score.Ratio(s.Nodes, s.Nodes+unseen)
	s.Nodes += unseen
	s.Connectedness *= seen
	s.LargestComponent *= seen
	s.Awareness *= seen
	s.PairAwareness *= seen
}

// commonWorld returns the world size and AoI that most nodes report, so that no single one can set them.
func commonWorld(answers []*knownNode) (size, aoi float64) {
	votes := map[[2]float64]int{}
	for _, m := range answers {
		if s := m.snapshot; s.World > 0 {
			votes[[2]float64{s.World, s.AoI}]++
		}
	}
	most := 0
	for _, world := range slices.SortedFunc(maps.Keys(votes), func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) }) {
		if votes[world] > most {
			size, aoi, most = world[0], world[1], votes[world]
		}
	}
	return size, aoi
}

// sentBytes takes each node's rate between its last two answers, by its own clock.
func sentBytes(answers []*knownNode) score.Rate {
	var nodes score.Average
	for _, m := range answers {
		if now, before := m.snapshot, m.earlier; continues(before, now) {
			nodes.Add(score.Ratio(float64(now.SentBytes-before.SentBytes), (now.Age - before.Age).Seconds()))
		}
	}
	return score.Rate{Mean: nodes.Mean(), Max: nodes.Max()}
}

// continues is false if the node restarted between two snapshots.
func continues(before, now *wire.Snapshot) bool {
	return before != nil && now.Age > before.Age && now.SentBytes >= before.SentBytes
}

// hopLatency leaves out a node that has had no update, and one that is alone and so has only an old figure.
func hopLatency(answers []*knownNode) score.Figure {
	var nodes score.Average
	for _, m := range answers {
		if s := m.snapshot; s.HopLatency > 0 && len(s.Neighbors) > 0 {
			nodes.Add(score.Figure(s.HopLatency.Seconds()))
		}
	}
	return nodes.Mean()
}
