package node

import (
	"go.uber.org/zap"

	"github.com/quon/quon/node/protocol"
)

// Decision is one entry of a trace: what the node did about a peer, and why.
type Decision = protocol.Decision

// traceTo returns a trace that feeds a debug log too. With neither, it is nil and costs nothing.
func traceTo(log *zap.Logger, trace func(Decision)) func(Decision) {
	if !log.Core().Enabled(zap.DebugLevel) {
		return trace
	}
	return func(d Decision) {
		logLine(log, d.Line(ID.String))
		if trace != nil {
			trace(d)
		}
	}
}

func logLine(log *zap.Logger, line protocol.Line) {
	var fields []zap.Field
	if line.Peer != "" {
		fields = append(fields, zap.String("peer", line.Peer))
	}
	if line.Because != "" {
		fields = append(fields, zap.String("because", string(line.Because)))
	}
	if line.Source != "" {
		fields = append(fields, zap.String("source", line.Source))
	}
	if line.Roles != nil {
		fields = append(fields, zap.Strings("roles", line.Roles))
	}
	if line.Distance != nil {
		fields = append(fields, zap.Float64("distance_m", *line.Distance))
	}
	if line.Silence != nil {
		fields = append(fields, zap.Float64("silence_s", *line.Silence))
	}
	log.Debug(string(line.Action), fields...)
}
