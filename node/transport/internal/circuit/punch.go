package circuit

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
	"github.com/libp2p/go-libp2p/p2p/protocol/identify"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/quic-go/quic-go"

	"github.com/quon/quon/node/wire"
)

// punchTime is the length of one try.
const punchTime = 2900 * time.Millisecond

func (h *Host) startPunching() error {
	placeholder := func() []ma.Multiaddr { return []ma.Multiaddr{anyQUIC} } // FilterLocal has the real ones
	p := puncher{h.libp2p, h}
	service, err := holepunch.NewService(p, admissions{host: h}, placeholder,
		holepunch.WithAddrFilter(p), holepunch.DirectDialTimeout(punchTime))
	if err == nil {
		h.punching = service
		h.closers = append(h.closers, service)
	}
	return err
}

// Inbound says whether the peer opened the Stream's circuit.
func (s *Stream) Inbound() bool { return s.stream.Conn().Stat().Direction == network.DirInbound }

// Punch has both ends of an inbound Stream dial each other once more, and waits for the outcome.
func (s *Stream) Punch() error {
	if s.host.punching.DirectConnect(s.Peer.Peer()) != nil {
		return errors.New("the two ends did not exchange addresses") // libp2p's error may quote the peer
	}
	return nil
}

// puncher is the host as DCUtR sees it. DCUtR swaps addresses and picks the moment; the transport
// then dials, so that the new connection carries the link itself, datagrams included.
type puncher struct {
	host.Host
	owner *Host
}

func (p puncher) Connect(ctx context.Context, to peer.AddrInfo) error {
	id, err := wire.IDFromPeer(to.ID)
	if err != nil {
		return err
	}
	var endpoints []netip.AddrPort
	for _, addr := range to.Addrs {
		// DialArgs and ParseAddrPort, since the helpers that do both would look up a peer's DNS names.
		_, text, _ := manet.DialArgs(addr)
		if e, err := netip.ParseAddrPort(text); err == nil {
			endpoints = append(endpoints, e)
		}
	}
	p.owner.config.Punch(ctx, id, endpoints)
	return nil // an error would make DCUtR try again, and the transport decides when
}

func (p puncher) FilterLocal(to peer.ID, _ []ma.Multiaddr) (addrs []ma.Multiaddr) {
	// The peer's request can overtake this end's Admit.
	for _, c := range p.Network().ConnsToPeer(to) {
		if a, pending := p.owner.admissions.Load(c); pending {
			<-a.(*admission).over
		}
	}
	id, _ := wire.IDFromPeer(to) // the zero ID is told nothing
	for _, e := range p.owner.config.Endpoints(id) {
		if addr, err := quicreuse.ToQuicMultiaddr(net.UDPAddrFromAddrPort(e), quic.Version1); err == nil {
			addrs = append(addrs, addr)
		}
	}
	return addrs
}

func (p puncher) FilterRemote(_ peer.ID, addrs []ma.Multiaddr) []ma.Multiaddr { return addrs }

// admissions stands where DCUtR expects libp2p's identify, whose work a link's greeting does. DCUtR
// calls only IdentifyWait.
type admissions struct {
	identify.IDService
	host *Host
}

func (a admissions) IdentifyWait(c network.Conn) <-chan struct{} {
	return a.host.admission(c).over
}
