package trace

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/quon/quon/internal/table"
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
	fromTitles      = []string{"source", "src", "from", "ip.src", "src_ip", "sender"}
	toTitles        = []string{"destination", "dst", "to", "ip.dst", "dst_ip", "receiver"}
	// connectionTitles tell flows apart where nothing else does.
	connectionTitles = []string{"conn", "conn_id", "connection", "connection_id", "session", "session_id", "stream", "udp.stream", "tcp.stream", "socket", "peer"}
	fromPortTitles   = []string{"source_port", "src_port", "sport", "udp.srcport", "tcp.srcport"}
	toPortTitles     = []string{"destination_port", "dst_port", "dport", "udp.dstport", "tcp.dstport"}

	// Wireshark counts its gaps from the row above, whatever its flow.
	rowGapTitles = []string{"frame.time_delta_displayed", "frame.time_delta"}
	gapTitles    = append([]string{
		"gap", "gaps", "interval", "delta", "delta_time", "time_delta", "dt", "iat", "ipt", "idt",
		"inter_arrival", "inter_arrival_time", "inter_packet_time", "inter_departure_time",
	}, rowGapTitles...)

	// Directions are those of a trace taken at the client.
	clientWords = []string{"client", "out", "outgoing", "outbound", "up", "uplink", "upstream", "sent", "tx", "c2s"}
	serverWords = []string{"server", "in", "incoming", "inbound", "down", "downlink", "downstream", "received", "rx", "s2c"}
	// plainWords mean the same wherever the trace was taken.
	plainWords = []string{"client", "server", "c2s", "s2c"}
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
	// gaps says that time holds gaps, and acrossFlows that each counts from the row above.
	gaps, acrossFlows bool
}

func findColumns(t *table.Table, p *pass) (c columns, err error) {
	var names Names
	if t.Header() == nil {
		c, err = untitledColumns(t, &names, p)
	} else {
		c, err = titledColumns(t, &names, p)
	}
	if err != nil {
		return c, err
	}
	c.acrossFlows = c.acrossFlows || p.options.GapsAcrossFlows
	c.gaps = c.gaps || p.options.wantsGaps()
	if names.Note != "" {
		p.note("%s", names.Note)
	}
	if c.directions != nil && !slices.Contains(plainWords, strings.ToLower(c.directions[0])) {
		p.note("directions are taken as seen from the client; for a trace taken at the server, write client and server")
	}
	return c, nil
}

func titledColumns(t *table.Table, names *Names, p *pass) (c columns, err error) {
	if err := c.findTime(t, p.options); err != nil {
		return c, err
	}
	if err := c.findSize(t, p); err != nil {
		return c, err
	}
	c.directions = findDirections(t, p)
	if column, ok := t.Find(PlayerTitles...); ok {
		if c.clients, err = names.Read(t, column); err != nil {
			return c, err
		}
	}
	if c.clients != nil {
		return c, nil
	}
	if !hasEnds(t) {
		c.clients, err = readConnections(t, c.directions, names, p)
		return c, err
	}
	from, fromErr := readEnds(t, names, fromTitles, fromPortTitles)
	to, toErr := readEnds(t, names, toTitles, toPortTitles)
	if from != nil && to != nil {
		c.from = from
		c.to = to
	}
	return c, cmp.Or(fromErr, toErr)
}

// findTime prefers times to gaps, unless the options ask for gaps.
func (c *columns) findTime(t *table.Table, options Options) (err error) {
	_, timed := t.Find(TimeTitles...)
	gaps, titled := t.Find(gapTitles...)
	if !titled || timed && !options.wantsGaps() {
		c.time, err = t.Require(slices.Concat(TimeTitles, gapTitles[:1])...)
		return err
	}
	rowGaps, _ := t.Find(rowGapTitles...)
	c.time = gaps
	c.gaps = true
	c.acrossFlows = gaps == rowGaps
	return nil
}

func (c *columns) findSize(t *table.Table, p *pass) (err error) {
	if c.size, err = t.Require(sizeTitles...); err != nil {
		return err
	}
	if !slices.Contains([]string{"", "b", "byte", "bytes", "octets"}, c.size.Unit()) {
		return fmt.Errorf("%s: sizes must be in bytes, and column %.60q is not", t.Name(), c.size.Name())
	}
	if strings.EqualFold(c.size.Name(), "length") {
		p.warn("column %q is taken as payload, but Wireshark's column of that name includes headers: use the capture itself", c.size.Name())
	} else if c.size.Name() != sizeTitle {
		p.note("column %.60q is taken as payload bytes", c.size.Name())
	}
	return nil
}

// readEnds returns the hosts of one end, with their ports if the table has them. It is nil if all hosts are blank.
func readEnds(t *table.Table, names *Names, hostTitles, portTitles []string) ([]string, error) {
	column, _ := t.Find(hostTitles...)
	ends, err := names.Read(t, column)
	if column, ok := t.Find(portTitles...); ok {
		ports := column.Texts()
		for i, host := range ends {
			ends[i] = net.JoinHostPort(host, ports[i])
		}
	}
	return ends, err
}

// maxUntitled columns are time, size, client and direction.
const maxUntitled = 4

func untitledColumns(t *table.Table, names *Names, p *pass) (c columns, err error) {
	c = columns{time: t.Column(0), size: t.Column(1)}
	taken := []string{"time", "payload bytes"}
	if p.options.wantsGaps() {
		taken[0] = "gap"
	}
	for i := len(taken); i < t.Width() && t.Width() <= maxUntitled; i++ {
		texts := t.Column(i).Texts()
		if directionOf(texts[0]) != "" && c.directions == nil {
			c.directions = texts
			taken = append(taken, "direction")
		} else if c.clients == nil {
			if c.clients, err = names.Read(t, t.Column(i)); err != nil {
				return c, err
			}
			taken = append(taken, "client")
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
	switch word = strings.ToLower(norm.NFKC.String(word)); {
	case slices.Contains(clientWords, word):
		return traffic.Client
	case slices.Contains(serverWords, word):
		return traffic.Server
	}
	return ""
}
