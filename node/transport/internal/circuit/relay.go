package circuit

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/relay"

	"github.com/quon/quon/node/wire"
)

// A relay's limits. libp2p's own cut a circuit after two minutes or 128 kB; a game needs its links to
// last, so these bound the rate instead.
const (
	// MaxClients is the most nodes that one relay serves.
	MaxClients = 512
	// MaxClientsPerAddress leaves room for several players behind one NAT.
	MaxClientsPerAddress = 128
	// MaxStreams is the most streams that a relay or its client may open to the other.
	MaxStreams = maxCircuits + 32
	// RenewAfter is how often a client must Reserve again.
	RenewAfter = time.Hour

	maxCircuits          = 128 // of one client
	clientBytesPerSecond = 512 << 10
	// A client refuses a reservation that its own clock says is over, so leave room for a wrong one.
	reservationLife = 48 * time.Hour
)

const (
	askProtocol = "/quon/ask/1"
	maxQuestion = 256
)

func (h *Host) startRelay() error {
	if h.config.Answer == nil {
		return nil
	}
	service, err := relay.New(h.libp2p, relay.WithResources(relay.Resources{
		ReservationTTL:        reservationLife,
		MaxReservations:       MaxClients,
		MaxReservationsPerIP:  MaxClientsPerAddress,
		MaxReservationsPerASN: MaxClients,
		MaxCircuits:           maxCircuits,
		BufferSize:            2 << 10,
	}))
	if err != nil {
		return err
	}
	h.closers = append(h.closers, service)
	h.libp2p.SetStreamHandler(askProtocol, h.answer)
	return nil
}

// Reserve lets others reach this node through an attached relay.
func (h *Host) Reserve(ctx context.Context, at wire.ID) error {
	if _, err := client.Reserve(ctx, h.libp2p, peer.AddrInfo{ID: at.Peer()}); err != nil {
		return errors.New("the relay gave no reservation") // libp2p's error may quote the relay
	}
	return nil
}

// Carries says whether any circuit runs through an attached relay.
func (h *Host) Carries(at wire.ID) bool {
	for _, c := range h.swarm.ConnsToPeer(at.Peer()) {
		if len(c.GetStreams()) > 0 {
			return true
		}
	}
	return false
}

// Ask puts a short question to an attached relay's Config.Answer.
func (h *Host) Ask(ctx context.Context, at wire.ID, question []byte) ([]byte, error) {
	s, err := h.libp2p.NewStream(ctx, at.Peer(), askProtocol)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
	_, err = s.Write(question)
	if err := errors.Join(err, s.CloseWrite()); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(s, maxQuestion))
}

func (h *Host) answer(s network.Stream) {
	defer s.Close()
	ctx, cancel := context.WithTimeout(context.Background(), setupTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
	question, err := io.ReadAll(io.LimitReader(s, maxQuestion))
	from, idErr := wire.IDFromPeer(s.Conn().RemotePeer())
	if err == nil && idErr == nil {
		_, _ = s.Write(h.config.Answer(ctx, from, question))
	}
}
