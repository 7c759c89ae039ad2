package transport

import (
	"time"

	"github.com/quic-go/quic-go"
)

// MaxMeshName is the longest mesh name, in bytes.
const MaxMeshName = 64

// Inbound connections. An address is one IPv4 address or one IPv6 /64; loopback has no limits of its own.
const (
	maxInbound           = 1024
	maxInboundPerAddress = 256 // several containers of players behind one NAT
	maxHandshakes        = 256 // under way, or failed within failedHandshakeTime
	handshakesPerSecond  = 100 // from one address
	handshakeBurst       = 256
	handshakeTimeout     = 5 * time.Second
	helloTimeout         = 5 * time.Second
	// failedHandshakeTime is how long, from its start, a handshake that admits nobody keeps its place.
	failedHandshakeTime = 10 * time.Second
)

// Dials.
const (
	maxLinks = 2048 // in all, but for an observer, which holds one to every player
	// Unanswered dials to an address where no peer is linked, which may be a bystander's.
	strangerDialsPerSecond = 0.5
	strangerDialBurst      = 8
	strangerDialPoll       = 50 * time.Millisecond
	// dialStagger is the head start of each of a peer's addresses over the next.
	dialStagger = 300 * time.Millisecond
)

// What one link may bring in. Datagrams over the limit are dropped; a stream is slowed.
const (
	datagramsPerSecond   = 500
	datagramBurst        = 1000
	streamBytesPerSecond = 4 << 20
	streamBurst          = 4 << 20
	// minStreamCharge makes the byte limit a limit of 4,096 messages a second too.
	minStreamCharge = 1 << 10
)

// What one link may hold back for sending.
const (
	maxQueuedDatagrams = 128
	urgentDatagrams    = 16 // of those, for which TakesDatagram leaves room
	maxQueuedBytes     = 2 << 20
	closeTimeout       = 2 * time.Second
)

// packetSize is QUIC's minimum, which fits a 1,280 B MTU under IPv6 too.
const packetSize = 1200

// quicConfig lets the peer open the given number of streams.
func quicConfig(streams int64) *quic.Config {
	return &quic.Config{
		Versions:                       []quic.Version{quic.Version1},
		HandshakeIdleTimeout:           handshakeTimeout,
		MaxIdleTimeout:                 30 * time.Second,
		InitialStreamReceiveWindow:     128 << 10,
		MaxStreamReceiveWindow:         512 << 10,
		InitialConnectionReceiveWindow: 768 << 10,
		MaxConnectionReceiveWindow:     768 << 10,
		MaxIncomingStreams:             streams,
		MaxIncomingUniStreams:          -1,
		InitialPacketSize:              packetSize,
		DisablePathMTUDiscovery:        true,
		EnableDatagrams:                true,
	}
}
