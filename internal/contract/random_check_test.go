package contract

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/quon/quon/node"
)

const (
	// notice is the most time between two players' leaves: one side gives up, and the other then hears nothing.
	notice = 10 * time.Second
	// longestStall is the most time that a backlog may stand still.
	longestStall = 13 * time.Second
	// calmLoss is the loss up to which nothing but a long outage may part two players in range.
	calmLoss = 0.05
)

// pair is what one player sent, and what another made of it.
type pair struct {
	*schedule
	from, to *actor
	// theirs is what the receiver saw of the sender, and ours the reverse.
	theirs, ours []seen
}

func (s *schedule) check() {
	for _, a := range s.actors {
		s.checkClose(a)
		for _, b := range s.actors {
			if a == b {
				continue
			}
			p := pair{s, a, b, b.saw(a.player), a.saw(b.player)}
			p.checkEvents()
			p.checkDelivery()
			p.checkLeaves()
			p.checkStalls()
			p.checkPositions()
			p.checkEnd()
		}
	}
}

func (p pair) errorf(format string, args ...any) {
	p.t.Helper()
	p.t.Errorf("from %d (%d kbit/s) to %d (%d kbit/s): %s",
		p.from.index, p.from.access.up.kbit, p.to.index, p.to.access.up.kbit, fmt.Sprintf(format, args...))
}

func (s *schedule) checkRefusal(a *actor, size int) {
	if !slices.ContainsFunc(a.Neighbors(), func(n node.Neighbor) bool { return n.Backlog+size+32 > node.MaxBacklog }) {
		s.t.Errorf("player %d refused %d B that fit", a.index, size)
	}
}

func (s *schedule) checkClose(a *actor) {
	if took := a.closing.to - a.closing.from; took > node.MaxCloseTime+3*time.Second || a.closeErr != nil && !errors.Is(a.closeErr, node.ErrUndelivered) {
		s.t.Errorf("player %d closed in %v with %v", a.index, took, a.closeErr)
	}
}

// checkEvents wants enters and leaves in turn, and each kind of message whole, once, in order and rightly marked.
func (p pair) checkEvents() {
	inView := false
	last := map[node.Delivery]int{}
	for _, e := range p.theirs {
		switch e.Kind {
		case node.Enter, node.Leave:
			if inView == (e.Kind == node.Enter) {
				p.errorf("a second %v at %v", e.Kind, e.at)
			}
			inView = e.Kind == node.Enter
		case node.Message:
			number := numberOf(e.Data)
			size, accepted := p.sizes[number]
			if !accepted || !bytes.Equal(e.Data, numbered(number, size)) || number <= last[e.Delivery] || e.Far == inView {
				p.errorf("message %d after %d at %v: accepted %v, %d of %d B, far %v", number, last[e.Delivery], e.at, accepted, len(e.Data), size, e.Far)
			}
			last[e.Delivery] = number
		}
	}
}

func first(events []seen, kind node.EventKind, from time.Duration) (seen, bool) {
	if i := slices.IndexFunc(events, func(e seen) bool { return e.Kind == kind && e.at >= from }); i >= 0 {
		return events[i], true
	}
	return seen{}, false
}

// checkDelivery wants every order delivered, or else both sides told.
func (p pair) checkDelivery() {
	// meetings has, for each reliable message, how many enters came before it.
	meetings, enters := map[int]int{}, 0
	far := map[int]bool{}
	for _, e := range p.theirs {
		if e.Kind == node.Enter {
			enters++
		} else if e.Kind == node.Message && e.Delivery == node.Reliable {
			meetings[numberOf(e.Data)] = enters
			far[numberOf(e.Data)] = e.Far
		}
	}
	lastMeeting, gap, lostDirect := 0, false, 0
	for _, o := range p.from.accepted[p.to] {
		meeting, delivered := meetings[o.number]
		delete(meetings, o.number)
		switch {
		case delivered && o.direct:
		case delivered:
			if far[o.number] || gap && meeting == lastMeeting {
				p.errorf("broadcast %d came out of view, or after a gap with no leave", o.number)
			}
			lastMeeting, gap = meeting, false
		case o.direct:
			lostDirect++
			if _, told := first(p.ours, node.Undelivered, o.at); !told {
				p.errorf("message %d, accepted at %v, was lost in silence", o.number, o.at)
			}
		default:
			gap = true
			p.checkLostBroadcast(o)
		}
	}
	for _, e := range p.ours {
		if e.Kind == node.Undelivered {
			lostDirect -= e.Missed
		}
	}
	if lostDirect > 0 || len(meetings) > 0 {
		p.errorf("%d lost messages were not reported, and %d came that were not for it", lostDirect, len(meetings))
	}
}

func (p pair) checkLostBroadcast(o order) {
	left, told := first(p.ours, node.Leave, o.at)
	if !told {
		p.errorf("broadcast %d, accepted at %v, was lost with no leave", o.number, o.at)
		return
	}
	// The receiver may have left first, or never have learnt of the meeting.
	stays := true
	for i := p.tickAt(left.at - notice); i <= p.tickAt(left.at+notice); i++ {
		stays = stays && p.shown(i).InView
	}
	if _, saw := first(p.theirs, node.Leave, left.at-notice); stays && !saw {
		p.errorf("broadcast %d was lost, and only the sender saw a leave, at %v", o.number, left.at)
	}
}

func (s *schedule) tickAt(at time.Duration) int {
	i, _ := slices.BinarySearch(s.ticks, at)
	return min(i, len(s.ticks)-1)
}

func find(frame []node.Neighbor, who *actor) node.Neighbor {
	if i := slices.IndexFunc(frame, func(n node.Neighbor) bool { return n.ID == who.ID() }); i >= 0 {
		return frame[i]
	}
	return node.Neighbor{}
}

// shown is the sender as the receiver had it at a tick.
func (p pair) shown(tick int) node.Neighbor { return find(p.to.frames[tick], p.from) }

// disturbed reports whether either player closed, or was cut off for over a time in all, during a span.
func (p pair) disturbed(during span, over time.Duration) bool {
	var cut time.Duration
	for _, a := range []*actor{p.from, p.to} {
		if a.closed() && a.closing.from <= during.to {
			return true
		}
		for _, o := range a.outages {
			cut += max(min(o.to, during.to)-max(o.from, during.from), 0)
		}
	}
	return cut > over
}

// checkLeaves wants each leave to mean distance or loss.
func (p pair) checkLeaves() {
	for _, e := range p.theirs {
		before := span{e.at - notice, e.at}
		// With loss, an outage need not be long.
		if e.Kind != node.Leave || p.loss > calmLoss || p.disturbed(before, 2*time.Second) || p.loss > 0 && p.disturbed(before, 0) {
			continue
		}
		// In an outage each side can only predict the other, who may have turned back.
		edge := float64(aoi)
		if p.disturbed(before, 0) {
			edge -= 2 * walkSpeed * 3
		}
		apart := false
		for i := p.tickAt(e.at - 5*time.Second); i <= p.tickAt(e.at); i++ {
			apart = apart || p.from.track[i].Dist(p.to.track[i]) > edge
		}
		if !apart {
			p.errorf("a leave at %v, in range and with no outage", e.at)
		}
	}
}

// checkStalls wants a backlog to move, or its link to end.
func (p pair) checkStalls() {
	var moved time.Duration
	backlog := 0
	orders := p.from.accepted[p.to]
	for i, frame := range p.from.frames {
		for ; len(orders) > 0 && orders[0].at <= p.ticks[i]; orders = orders[1:] {
			backlog += orders[0].size + 32
		}
		now := find(frame, p.to).Backlog
		if now == 0 || now < backlog {
			moved = p.ticks[i]
		}
		if backlog = now; p.ticks[i]-moved > longestStall {
			p.errorf("%d B have stood still since %v", backlog, moved)
			return
		}
	}
}

// checkPositions wants a player in view shown where it was a moment ago, or on the course that it had then.
func (p pair) checkPositions() {
	const moment = 1500 * time.Millisecond
	shown, off := 0, 0
	for i, at := range p.ticks {
		n := p.shown(i)
		if !n.InView || at > playTime || p.disturbed(span{at - notice, at}, 0) {
			continue
		}
		shown++
		recent := p.from.track[p.tickAt(at-moment) : i+1]
		if !slices.ContainsFunc(recent, func(was node.Point) bool { return was.Dist(n.Position) <= walkSpeed*moment.Seconds() }) {
			off++
		}
	}
	// Loss may take a correction and its repeats too.
	if float64(off) > p.loss*float64(shown) {
		p.errorf("the position was stale in %d of %d frames", off, shown)
	}
}

// checkEnd wants the views right and alike once all is calm.
func (p pair) checkEnd() {
	if p.to.closed() {
		return
	}
	last := len(p.ticks) - 1
	apart, inView := p.from.track[last].Dist(p.to.track[last]), p.shown(last).InView
	if p.from.closed() {
		if inView {
			p.errorf("it is still in view after it closed")
		}
	} else if inView != p.from.sees(p.to.player) || inView && apart > 1.1*aoi+1 || !inView && apart < aoi {
		p.errorf("in the end it is %.1f m away, and in view: %v", apart, inView)
	}
}
