package overlay

import "github.com/quon/quon/node/protocol"

// tracer reports decisions. With no Trace in the config, a call is one comparison.
type tracer struct {
	*env
	avatar *avatar
}

func (t *tracer) on() bool { return t.config.Trace != nil }

func (t *tracer) note(action protocol.Action, p *peer, cause protocol.Cause) {
	if t.config.Trace != nil {
		t.report(action, p, cause)
	}
}

func (t *tracer) report(action protocol.Action, p *peer, cause protocol.Cause) {
	d := protocol.Decision{At: t.now, Action: action, Cause: cause, Peer: p.id, Distance: -1}
	if p.hasPosition {
		d.Distance = p.motionAt(t.now).Pos.Dist(t.avatar.here())
	}
	switch action {
	case protocol.Introduced, protocol.Dialled:
		d.Source = p.source
	case protocol.RolesChanged:
		d.Roles = p.roles
	case protocol.Suspected, protocol.Dropped:
		d.Roles = p.roles
		d.Silence = t.now - p.heard
	}
	t.config.Trace(d)
}
