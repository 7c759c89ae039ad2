package protocol

import "time"

// End is a Driver's end of one Link, which the Network keeps beside it. It passes on what comes from LinkUp until
// Down, while the Driver runs. The zero End passes on nothing.
type End struct {
	driver *Driver
	conn   Conn
}

// LinkUp takes in a new link, whichever end dialled it.
func (d *Driver) LinkUp(now time.Duration, link Link) End {
	if d.stopped {
		return End{}
	}
	return End{d, d.machine.LinkUp(now, link)}
}

func (e *End) isUp() bool { return e.driver != nil && !e.driver.stopped }

// Receive takes one message, and reports its hop if it held a valid position.
func (e *End) Receive(now time.Duration, msg []byte, reliable bool) (hop Hop, ok bool) {
	if !e.isUp() {
		return Hop{}, false
	}
	return e.conn.Receive(now, msg, reliable)
}

// Down takes the end of the link, whoever ended it. The Protocol hears of it once.
func (e *End) Down(now time.Duration) {
	if e.isUp() {
		e.conn.Down(now)
	}
	*e = End{}
}
