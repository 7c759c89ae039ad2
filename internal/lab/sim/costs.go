package sim

import "time"

// What quic-go puts on the wire with package transport's settings, in bytes with IPv4 and UDP headers.
// TestLinkCosts in that package prints the traces that these come from.
const (
	datagramOverhead = 53
	streamOverhead   = 57
	// streamPerPacket is the most stream data in one packet.
	streamPerPacket = 1170
	ackPacket       = 57
	// ackFrame is what an acknowledgement adds when it rides on stream data.
	ackFrame    = 5
	probePacket = 53
	closePacket = 55

	// Each side's first flight is padded to a full packet.
	firstFlight    = 1228
	clientFinished = 670
	handshakeDone  = 153
	// transportHello precedes the first message each way.
	transportHello = 14
	refusalPacket  = 75
	// On a path slower than firstTimeout the listener repeats its flight, and the dialler answers that too.
	repeatedFinished = 563
)

const (
	maxAckDelay = 25 * time.Millisecond
	// firstTimeout is when the listener repeats its flight; it has no round trip to go by yet.
	firstTimeout = 200 * time.Millisecond
	// closeLinger is how long a closed link still repeats reliable data.
	closeLinger = 2 * time.Second
)

// initialRepeats are the times at which a dialler sends its first packet again.
var initialRepeats = [...]time.Duration{600 * time.Millisecond, 1400 * time.Millisecond}
