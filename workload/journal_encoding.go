package workload

import (
	"encoding/binary"
	"errors"
	"math"
	"regexp"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload/quality"
)

// An encoded journal is varints throughout: its start and length, and then its moves, sends and copies, each list
// after its count. A time is microseconds since the entry before, and a length millimetres. A peer or a category
// is its index in order of first use, and is spelled out after that first use.

const (
	// maxJournalSpan is more than a bot keeps for an observer.
	maxJournalSpan = time.Minute
	maxSeats       = 8
	maxNameLength  = 64
	// maxDeadline is far beyond any latency that is scored, so a later deadline judges alike.
	maxDeadline = time.Hour
)

// categoryName admits nothing that could act in a terminal or a metric's label.
var categoryName = regexp.MustCompile(`^[a-z0-9_/-]+$`)

var errMalformedJournal = errors.New("malformed journal")

// Encode returns the journal as ParseJournal reads it.
func (j *Journal) Encode() []byte {
	e := journalEncoder{peers: map[[32]byte]int{}, categories: map[Category]int{}}
	e.number(int64(j.From))
	e.number(int64(j.To - j.From))
	e.list(len(j.Moves), j.From)
	for _, m := range j.Moves {
		e.time(m.At)
		e.point(m.Pos)
		e.point(m.Vel)
	}
	e.list(len(j.Sends), j.From)
	for i := range j.Sends {
		e.send(&j.Sends[i])
	}
	e.list(len(j.Copies), j.From)
	for _, c := range j.Copies {
		e.peer(c.From)
		e.number(int64(c.Number))
		e.number(c.Latency.Microseconds())
		e.number(c.Jitter.Microseconds())
	}
	return e.out
}

type journalEncoder struct {
	out        []byte
	last       time.Duration
	peers      map[[32]byte]int
	categories map[Category]int
}

func (e *journalEncoder) number(n int64) { e.out = binary.AppendVarint(e.out, n) }

func (e *journalEncoder) list(count int, start time.Duration) {
	e.number(int64(count))
	e.last = start
}

func (e *journalEncoder) time(at time.Duration) {
	step := (at - e.last).Truncate(time.Microsecond)
	e.number(step.Microseconds())
	e.last += step
}

func (e *journalEncoder) point(p geom.Point) {
	e.number(int64(math.Round(p.X * 1000)))
	e.number(int64(math.Round(p.Y * 1000)))
}

// refer writes a value's index, and reports whether the value is new.
func refer[T comparable](e *journalEncoder, indexes map[T]int, value T) (isNew bool) {
	index, known := indexes[value]
	if !known {
		index = len(indexes)
		indexes[value] = index
	}
	e.number(int64(index))
	return !known
}

func (e *journalEncoder) peer(id [32]byte) {
	if refer(e, e.peers, id) {
		e.out = append(e.out, id[:]...)
	}
}

func (e *journalEncoder) category(c Category) {
	if !refer(e, e.categories, c) {
		return
	}
	e.number(int64(len(c.Name)))
	e.out = append(e.out, c.Name...)
	e.number(min(c.Deadline, maxDeadline).Microseconds())
	if c.Reliable {
		e.number(1)
	} else {
		e.number(0)
	}
}

func (e *journalEncoder) send(s *Send) {
	e.time(s.At)
	e.number(int64(s.Number))
	e.category(s.Category)
	e.number(int64(s.Bytes))
	e.number(int64(s.Copies))
	if s.Match == nil {
		e.number(0)
		return
	}
	e.number(int64(s.Match.Seats))
	e.number(int64(len(s.Match.Members)))
	for _, id := range s.Match.Members {
		e.peer(id)
	}
}

// ParseJournal reads what another host may have written.
func ParseJournal(data []byte) (*Journal, error) {
	const latestStart = 1 << 62
	d := journalDecoder{rest: data}
	j := &Journal{From: time.Duration(d.number(0, latestStart))}
	j.To = j.From + time.Duration(d.number(0, int64(maxJournalSpan)))
	for n := d.list(j); n > 0 && !d.failed; n-- {
		j.Moves = append(j.Moves, Move{d.time(), geom.Motion{Pos: d.point(wire.MaxWorld), Vel: d.point(wire.MaxSpeed)}})
	}
	for n := d.list(j); n > 0 && !d.failed; n-- {
		j.Sends = append(j.Sends, d.send())
	}
	for n := d.list(j); n > 0 && !d.failed; n-- {
		j.Copies = append(j.Copies, Copy{d.peer(), d.messageNumber(), d.duration(quality.MaxDelay), d.duration(quality.MaxDelay)})
	}
	if d.failed || len(d.rest) > 0 {
		return nil, errMalformedJournal
	}
	return j, nil
}

// journalDecoder yields zeros after its first fault, so that ParseJournal checks once.
type journalDecoder struct {
	rest       []byte
	failed     bool
	last, end  time.Duration
	peers      [][32]byte
	categories []Category
}

func (d *journalDecoder) number(low, high int64) int64 {
	n, size := binary.Varint(d.rest)
	if d.failed || size <= 0 || n < low || n > high {
		d.failed = true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *journalDecoder) count(most int) int { return int(d.number(0, int64(most))) }

func (d *journalDecoder) bytes(n int) []byte {
	if n > len(d.rest) {
		d.failed = true
		return make([]byte, n)
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *journalDecoder) list(j *Journal) (count int) {
	d.last = j.From
	d.end = j.To
	return d.count(len(d.rest))
}

func (d *journalDecoder) duration(most time.Duration) time.Duration {
	return time.Duration(d.number(0, most.Microseconds())) * time.Microsecond
}

func (d *journalDecoder) time() time.Duration {
	d.last += d.duration(d.end - d.last)
	return d.last
}

func (d *journalDecoder) point(most int64) geom.Point {
	along := func() float64 { return float64(d.number(-1000*most, 1000*most)) / 1000 }
	return geom.Point{X: along(), Y: along()}
}

func (d *journalDecoder) messageNumber() Number { return Number(d.count(streams<<16 - 1)) }

func (d *journalDecoder) peer() [32]byte {
	index := d.count(len(d.peers))
	if index == len(d.peers) {
		d.peers = append(d.peers, [32]byte(d.bytes(32)))
	}
	return d.peers[index]
}

func (d *journalDecoder) category() Category {
	index := d.count(len(d.categories))
	if index == len(d.categories) {
		c := Category{string(d.bytes(d.count(maxNameLength))), d.duration(maxDeadline), d.count(1) == 1}
		d.failed = d.failed || !categoryName.MatchString(c.Name)
		d.categories = append(d.categories, c)
	}
	return d.categories[index]
}

func (d *journalDecoder) send() Send {
	s := Send{At: d.time(), Number: d.messageNumber(), Category: d.category(), Bytes: d.count(wire.MaxReliable), Copies: d.count(maxAudience)}
	if seats := d.count(maxSeats); seats > 0 {
		s.Match = &Match{Seats: seats}
		for range d.count(seats) {
			s.Match.Members = append(s.Match.Members, d.peer())
		}
	}
	return s
}
