package node

import (
	"time"

	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

// maxInspections is the most snapshots that one observer gets in a second.
const maxInspections = 5

// inspector answers observers with snapshots.
type inspector struct {
	*core
	observers     map[*transport.Link]*observer
	newReport     func() Report
	recentLatency time.Duration
}

// observer is a link that only asks for snapshots. The overlay never hears of it.
type observer struct {
	second time.Duration
	asked  int
	report Report
}

// Report returns what the application adds to one observer's next snapshot. It may call the Node.
type Report func() []byte

// SetReports has each observer's snapshots carry a Report that newReport makes for it. newReport must not call
// the Node. A report that does not fit the snapshot's 64 KiB is left out.
func (n *Node) SetReports(newReport func() Report) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.network.inspector.newReport = newReport
}

func (in *inspector) add(l *transport.Link) { in.observers[l] = &observer{} }

func (in *inspector) remove(l *transport.Link) { delete(in.observers, l) }

func (in *inspector) noteHop(hop Hop) { in.recentLatency += (hop.Latency - in.recentLatency) / 32 }

func (in *inspector) answer(l *transport.Link, msg []byte) {
	o := in.observers[l]
	request, err := wire.ParseInspect(msg)
	if err != nil {
		l.Close()
		return
	}
	if second := in.clock.now().Truncate(time.Second); second != o.second {
		*o = observer{second: second, report: o.report}
	}
	if o.asked++; o.asked > maxInspections {
		return
	}
	if o.report == nil && in.newReport != nil {
		o.report = in.newReport()
	}
	report := o.report
	time.AfterFunc(request.After, func() {
		var reported []byte
		if report != nil {
			reported = report()
		}
		sent := in.transport.Stats().SentBytes
		in.mu.Lock()
		defer in.mu.Unlock()
		if !in.closed {
			snapshot := in.snapshot(l)
			snapshot.Serial = request.Serial
			snapshot.SentBytes = sent
			snapshot.Report = reported
			l.Send(wire.AppendSnapshot(nil, &snapshot), true)
		}
	})
}

func (in *inspector) snapshot(l *transport.Link) wire.Snapshot {
	now := in.clock.now()
	s := wire.Snapshot{
		EffectiveAoI: in.driver.Stats().EffectiveAoI, Age: time.Since(in.clock.started), Ready: in.driver.Ready(),
		Motion: in.driver.Motion(now), Meta: in.meta, HopLatency: in.recentLatency, Contacts: in.driver.Contacts(),
	}
	s.World, s.AoI = in.driver.World()
	for p := range in.driver.Neighbors(now) {
		if p.Roles != 0 {
			s.Neighbors = append(s.Neighbors, wire.SnapshotPeer{ID: p.ID, Addr: l.AppendShareable(nil, p.Link.Addr()), Pos: p.Motion.Pos, Roles: p.Roles})
		}
	}
	for i, c := range s.Contacts {
		s.Contacts[i].Addr = l.AppendShareable(nil, c.Addr)
	}
	return s
}
