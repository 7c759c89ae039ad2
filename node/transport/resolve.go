package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/quon/quon/node/wire"
)

const (
	maxJoinLength   = 512
	announceTimeout = 10 * time.Second
)

type lookupFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// joinAddress is an address as an operator writes it.
type joinAddress struct {
	network, host string
	port          uint16
	id            wire.ID
}

// CheckJoin reports what is wrong with the way that an address is written.
func CheckJoin(join string) error {
	_, err := parseJoin(join)
	return err
}

// Resolve looks up a host:port or a multiaddr, and returns a Target for each of its IP addresses.
func (t *Transport) Resolve(ctx context.Context, join string) ([]Target, error) {
	id, endpoints, err := t.resolve(ctx, join)
	if err != nil {
		return nil, err
	}
	var targets []Target
	for _, e := range endpoints {
		if t.socket.reaches(e.Addr()) {
			t.pins.add(id, address{{endpoint: e}})
			targets = append(targets, Target{ID: id, Addr: directAddr(e)})
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s cannot be reached from a socket on %s; leave the host out of --listen", join, t.socket.local)
	}
	return targets, nil
}

func (t *Transport) resolveAnnounced() (announced address, _ error) {
	ctx, cancel := context.WithTimeout(context.Background(), announceTimeout)
	defer cancel()
	for _, text := range t.config.Announce {
		_, endpoints, err := t.resolve(ctx, text)
		if err != nil {
			return nil, fmt.Errorf("announce: %w", err)
		}
		for _, e := range endpoints {
			if scopeOf(e) == scopeNone {
				return nil, fmt.Errorf("announce: others cannot dial %s", e)
			}
			announced = announced.with(route{endpoint: e})
		}
	}
	return announced, nil
}

func (t *Transport) resolve(ctx context.Context, text string) (id wire.ID, endpoints []netip.AddrPort, _ error) {
	join, err := parseJoin(text)
	if err != nil {
		return id, nil, err
	}
	ips, err := t.lookup(ctx, join.network, join.host)
	for _, ip := range ips {
		endpoints = append(endpoints, netip.AddrPortFrom(ip.Unmap(), join.port))
	}
	return join.id, endpoints, err
}

func parseJoin(text string) (joinAddress, error) {
	if len(text) > maxJoinLength {
		return joinAddress{}, fmt.Errorf("an address has %d bytes; the limit is %d", len(text), maxJoinLength)
	}
	parse := parseHostPort
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "/") {
		parse = parseMultiaddr
	}
	join, err := parse(text)
	if err != nil {
		return join, fmt.Errorf("address %q: %w; write HOST:PORT, [IPV6]:PORT or /ip4/IP/udp/PORT/quic-v1/p2p/ID", text, err)
	}
	return join, nil
}

func parseHostPort(text string) (joinAddress, error) {
	host, portText, err := net.SplitHostPort(text)
	if err != nil {
		return joinAddress{}, errors.New("not a host and a port")
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return joinAddress{}, errors.New("the port must be a number from 1 to 65535")
	}
	ip, _ := netip.ParseAddr(host)
	if host == "" || ip.IsUnspecified() || ip.IsMulticast() || strings.ContainsAny(host, "/ @") {
		return joinAddress{}, errors.New("it names no single host")
	}
	return joinAddress{network: "ip", host: host, port: uint16(port)}, nil
}

func parseMultiaddr(text string) (joinAddress, error) {
	full, err := ma.NewMultiaddr(text)
	if err != nil {
		return joinAddress{}, err
	}
	addr, pinned := peer.SplitAddr(full)
	if len(addr) != 3 || addr[1].Code() != ma.P_UDP || addr[2].Code() != ma.P_QUIC_V1 {
		return joinAddress{}, errors.New("not a QUIC multiaddr")
	}
	network, hostPort, err := manet.DialArgs(addr)
	if err != nil {
		return joinAddress{}, err
	}
	join, err := parseHostPort(hostPort)
	join.network = strings.Replace(network, "udp", "ip", 1)
	if err == nil && pinned != "" {
		join.id, err = wire.IDFromPeer(pinned)
	}
	return join, err
}
