package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/quon/quon/internal/table"
	"github.com/quon/quon/workload/traffic"
)

// textRows are the packets of a text trace. A row without payload has no flow.
type textRows struct {
	times []time.Duration
	sizes []float64
	flows []int
	// hint ends a complaint about the times.
	hint string
}

const noFlow = -1

// rowKey is what the rows of one flow have in common.
type rowKey struct {
	client, from, to string
	direction        traffic.Direction
}

// readText converts a table, and gives its flows to the first pass.
func readText(t *table.Table, p *pass) (*textRows, error) {
	if p.options.Port != 0 {
		return nil, fmt.Errorf("%s is text, which has no ports: choose with --flow", t.Name())
	}
	c, err := findColumns(t, p)
	if err != nil {
		return nil, err
	}
	rows := &textRows{flows: make([]int, t.Len())}
	if rows.sizes, err = c.size.Numbers(); err != nil {
		return nil, err
	}
	known := map[rowKey]int{}
	groupOf := map[rowKey]int{}
	var groups []int
	for i, size := range rows.sizes {
		key, err := c.key(i, p.options.Direction)
		if err != nil {
			return nil, t.Errorf(i, "%w", err)
		}
		if size < 0 || size > math.MaxUint16 || size != math.Trunc(size) {
			return nil, t.Errorf(i, "%.60s: %v is not a whole number of bytes from 0 to %d", c.size.Name(), size, math.MaxUint16)
		}
		index, seen := known[key]
		if size == 0 {
			index = noFlow
		} else if !seen {
			index, known[key] = len(known), len(known)
			if err := p.addFlow(key.flow()); err != nil {
				return nil, t.Errorf(i, "%w", err)
			}
		}
		rows.flows[i] = index
		if c.gaps {
			if _, seen := groupOf[key]; !seen {
				groupOf[key] = len(groupOf)
			}
			groups = append(groups, groupOf[key])
		}
	}
	if c.directions == nil && c.from == nil && p.options.Direction == "" {
		p.note("the file gives no direction, so it is taken as what clients send (--direction changes that)")
	}
	if c.gaps {
		rows.times, err = readGaps(t, &c, groups, p)
	} else {
		rows.hint = "; " + gapsHint
		rows.times, err = readTimes(t, c.time, rows.flows, p)
	}
	p.notes = append(p.notes, t.Ignored()...)
	return rows, err
}

func (c *columns) key(row int, fallback traffic.Direction) (key rowKey, err error) {
	if c.clients != nil {
		key.client = c.clients[row]
	}
	if c.from != nil {
		key.from, key.to = c.from[row], c.to[row]
		if key.from == key.to && c.directions == nil {
			return key, fmt.Errorf("source and destination are both %.60q: add the columns source_port and destination_port, or direction", key.from)
		}
	} else {
		key.direction = cmp.Or(fallback, traffic.Client)
	}
	if c.directions != nil {
		if key.direction = directionOf(c.directions[row]); key.direction == "" {
			return key, fmt.Errorf("direction %.60q is none of %s, %s", c.directions[row],
				strings.Join(clientWords, ", "), strings.Join(serverWords, ", "))
		}
	}
	return key, nil
}

func (k rowKey) flow() *Flow {
	f := &Flow{Name: cmp.Or(k.client, string(k.direction))}
	if k.from != "" || k.to != "" {
		f = flowBetween(k.from, k.to)
	}
	f.Direction = k.direction
	return f
}

func (r *textRows) replay(ctx context.Context, p *pass) error {
	for i, flow := range r.flows {
		if flow == noFlow {
			p.skipped[noPayload]++
		} else {
			p.visit(flow, r.times[i], int(r.sizes[i]))
		}
	}
	return ctx.Err()
}
