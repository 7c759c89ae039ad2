package observer

import (
	"time"

	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

const (
	resolveEvery = 2 * time.Second
	// silentAfter gives DNS the time to drop the address of a container that was killed.
	silentAfter = 5 * time.Second
)

// joinName is one --join, and the addresses that it stands for now.
type joinName struct {
	text    string
	entries map[string]*entry
	// problem is why the name last failed to resolve, or one of its addresses to answer.
	problem error
}

// entry is one address of a joinName.
type entry struct {
	target transport.Target
	dials  retry
	// peer is the node last found at the address, if any.
	peer wire.ID
	// refusal is set while dialling again cannot help.
	refusal         error
	added, answered time.Time
}

// resolved replaces the name's addresses. The roster keeps the nodes that were found through those that are gone.
func (n *joinName) resolved(targets []transport.Target, now time.Time) {
	entries := make(map[string]*entry, len(targets))
	for _, target := range targets {
		e := n.entries[string(target.Addr)]
		if e == nil {
			e = &entry{target: target, added: now}
		}
		entries[string(target.Addr)] = e
	}
	n.entries = entries
}

// noteAnswers credits each address with the answers, or the refusal, of the node that was found there.
func (n *joinName) noteAnswers(r *roster) {
	for _, e := range n.entries {
		switch m := r.nodes[e.peer]; {
		case m == nil:
		case m.refusal != nil:
			e.refusal = m.refusal
		case m.answered.After(e.answered):
			e.answered, e.refusal, n.problem = m.answered, nil, nil
			e.dials.reset()
		}
	}
}

// silent counts the addresses that have stopped answering. One that never did is counted only if none of the name's
// did: "localhost" also stands for ::1, where a node need not listen.
func (n *joinName) silent(now time.Time) int {
	var stopped, never, answered int
	for _, e := range n.entries {
		switch {
		case !e.answered.IsZero():
			answered++
			if now.Sub(e.answered) >= silentAfter {
				stopped++
			}
		case now.Sub(e.added) >= silentAfter:
			never++
		}
	}
	if answered == 0 {
		return never
	}
	return stopped
}
