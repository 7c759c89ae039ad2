package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quon/quon/workload/table"
	"github.com/quon/quon/workload/traffic"
)

// TimeTitles and PlayerTitles are the titles that such columns may have, in traces and logs alike.
var (
	TimeTitles   = []string{"time", "timestamp", "datetime", "t", "ts", "frame.time_epoch", "frame.time_relative", "date"}
	PlayerTitles = []string{"client", "player", "flow", "user", "character", "client_id", "player_id", "flow_id", "user_id", "username"}
)

var (
	sizeTitles      = []string{"payload_size", "payload", "payload_length", "size", "packet_size", "bytes", "length", "len", "data.len", "tcp.len"}
	directionTitles = []string{"direction", "in/out", "dir"}
	fromTitles      = []string{"source", "src", "from", "ip.src", "src_ip"}
	toTitles        = []string{"destination", "dst", "to", "ip.dst", "dst_ip"}

	// Directions are those of a trace taken at the client.
	clientWords = []string{"client", "out", "outgoing", "outbound", "up", "uplink", "upstream", "sent", "tx", "c2s"}
	serverWords = []string{"server", "in", "incoming", "inbound", "down", "downlink", "downstream", "received", "rx", "s2c"}
)

// HasSizes reports whether a table is a trace, rather than a log. One without titles can only be a trace.
func (f *File) HasSizes() bool {
	_, titled := f.Table.Find(sizeTitles...)
	return titled || f.Table.Header() == nil
}

// columns are those of a text trace. The lists are nil for what the file leaves out.
type columns struct {
	time, size                    table.Column
	clients, directions, from, to []string
}

func findColumns(t *table.Table, p *pass) (c columns, err error) {
	if t.Header() == nil {
		return untitledColumns(t, p)
	}
	if c.time, err = t.Require(TimeTitles...); err != nil {
		return c, err
	}
	if c.size, err = t.Require(sizeTitles...); err != nil {
		return c, err
	}
	if !slices.Contains([]string{"", "b", "byte", "bytes", "octets"}, c.size.Unit()) {
		return c, fmt.Errorf("%s: sizes must be in bytes, and column %.60q is not", t.Name(), c.size.Name())
	}
	texts := func(titles []string) []string {
		if column, ok := t.Find(titles...); ok {
			return column.Texts()
		}
		return nil
	}
	c.clients, c.directions = texts(PlayerTitles), texts(directionTitles)
	if from, to := texts(fromTitles), texts(toTitles); from != nil && to != nil && c.clients == nil {
		c.from, c.to = from, to
	}
	if strings.EqualFold(c.size.Name(), "length") {
		p.warn("column %q is taken as payload, but Wireshark's column of that name includes headers: use the capture itself", c.size.Name())
	} else if c.size.Name() != sizeTitle {
		p.note("column %.60q is taken as payload bytes", c.size.Name())
	}
	return c, nil
}

// maxUntitled columns are time, size, client and direction.
const maxUntitled = 4

func untitledColumns(t *table.Table, p *pass) (columns, error) {
	c := columns{time: t.Column(0), size: t.Column(1)}
	taken := []string{"time", "payload bytes"}
	for i := len(taken); i < t.Width() && t.Width() <= maxUntitled; i++ {
		texts := t.Column(i).Texts()
		if directionOf(texts[0]) != "" && c.directions == nil {
			c.directions, taken = texts, append(taken, "direction")
		} else if c.clients == nil {
			c.clients, taken = texts, append(taken, "client")
		}
	}
	if len(taken) != t.Width() {
		return c, fmt.Errorf("%s has no header row and a width of %d: title its columns time, size and, if it has them, client and direction",
			t.Name(), t.Width())
	}
	p.note("there is no header row, so the columns are taken as %s", strings.Join(taken, ", "))
	return c, nil
}

func directionOf(word string) traffic.Direction {
	switch word = strings.ToLower(word); {
	case slices.Contains(clientWords, word):
		return traffic.Client
	case slices.Contains(serverWords, word):
		return traffic.Server
	}
	return ""
}
