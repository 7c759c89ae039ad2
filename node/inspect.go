package node

import (
	"time"

	"github.com/quon/quon/node/transport"
	"github.com/quon/quon/node/wire"
)

// maxInspections is the most snapshots that one observer gets in a second.
const maxInspections = 5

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
	n.newReport = newReport
}

func (n *Node) inspect(l *transport.Link, msg []byte) {
	o := n.observers[l]
	request, err := wire.ParseInspect(msg)
	if o == nil || err != nil {
		l.Close()
		return
	}
	if second := n.clock.now().Truncate(time.Second); second != o.second {
		*o = observer{second: second, report: o.report}
	}
	if o.asked++; o.asked > maxInspections {
		return
	}
	if o.report == nil && n.newReport != nil {
		o.report = n.newReport()
	}
	report := o.report
	time.AfterFunc(request.After, func() {
		var reported []byte
		if report != nil {
			reported = report()
		}
		sent := n.transport.Stats().SentBytes
		n.mu.Lock()
		defer n.mu.Unlock()
		if !n.closed {
			snapshot := n.snapshot(l)
			snapshot.Serial, snapshot.SentBytes = request.Serial, sent
			snapshot.Report = reported
			l.Send(wire.AppendSnapshot(nil, &snapshot), true)
		}
	})
}

func (n *Node) snapshot(l *transport.Link) wire.Snapshot {
	now := n.clock.now()
	s := wire.Snapshot{
		EffectiveAoI: n.overlay.Stats().EffectiveAoI, Age: time.Since(n.clock.started), Ready: n.overlay.Ready(),
		Motion: n.overlay.Motion(now), Meta: n.meta, HopLatency: n.recentLatency, Contacts: n.overlay.Contacts(),
	}
	s.World, s.AoI = n.overlay.World()
	for p := range n.overlay.Neighbors(now) {
		if p.Roles != 0 {
			s.Neighbors = append(s.Neighbors, wire.SnapshotPeer{ID: p.ID, Addr: l.AppendShareable(nil, p.Link.Addr()), Pos: p.Motion.Pos, Roles: p.Roles})
		}
	}
	for i, c := range s.Contacts {
		s.Contacts[i].Addr = l.AppendShareable(nil, c.Addr)
	}
	return s
}
