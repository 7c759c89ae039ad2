// Package wire encodes the messages that players exchange. docs/protocol.md gives the layout.
package wire

// Version changes whenever two releases could misread each other. Peers compare it when they link.
const Version = 2

const (
	// MaxDatagram is the longest message that fits one QUIC datagram in a 1,200 B packet.
	MaxDatagram = 1150
	// MaxUnreliable is the longest game payload that fits a datagram beside a position update.
	MaxUnreliable = 1100
	// MaxReliable is the longest reliable game payload.
	MaxReliable = 64 << 10
	// MaxPiece is the longest piece of one, which fits a packet.
	MaxPiece = MaxUnreliable
	// MaxMessage is the longest message on a stream.
	MaxMessage = MaxReliable + 1024
	// MaxMeta is the longest description that a player can give of itself.
	MaxMeta = 512
	// MaxWorld is the widest world, in metres. Positions are single precision: 3 cm at this size.
	MaxWorld = 1e6
	// MaxSpeed is the highest speed along either axis, in metres per second.
	MaxSpeed = 320
)
