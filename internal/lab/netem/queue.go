package netem

import (
	"cmp"
	"net"
	"sync"
	"time"
)

type packet struct {
	due    time.Duration
	serial uint64 // orders packets that are due together
	conn   *conn
	addr   *net.UDPAddr
	data   []byte
}

var packets = sync.Pool{New: func() any { return new(packet) }}

func comparePackets(a, b *packet) int {
	if a.due != b.due {
		return cmp.Compare(a.due, b.due)
	}
	return cmp.Compare(a.serial, b.serial)
}

// queue is a heap with the next packet to leave on top.
type queue []*packet

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return comparePackets(q[i], q[j]) < 0 }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(p any)        { *q = append(*q, p.(*packet)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	p := (*q)[last]
	*q = (*q)[:last]
	return p
}
