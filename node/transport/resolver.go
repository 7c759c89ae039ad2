package transport

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/quon/quon/node/transport/internal/address"
	"github.com/quon/quon/node/wire"
)

const announceTimeout = 10 * time.Second

type lookupFunc func(ctx context.Context, network, host string) ([]netip.Addr, error)

// resolver turns an address that the operator wrote into Targets, and pins the identity that it names.
type resolver struct {
	lookup lookupFunc
	socket *socket
	pins   *pins
}

func (r *resolver) resolve(ctx context.Context, join string) ([]Target, error) {
	id, endpoints, err := lookUpJoin(ctx, r.lookup, join)
	if err != nil {
		return nil, err
	}
	var targets []Target
	for _, e := range endpoints {
		if r.socket.reaches(e.Addr()) {
			r.pins.add(id, address.Direct(e))
			targets = append(targets, Target{ID: id, Addr: address.AppendEndpoint(nil, e)})
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s cannot be reached from a socket on %s; leave the host out of --listen", join, r.socket.local)
	}
	return targets, nil
}

// resolveAnnounced looks up Config.Announce.
func resolveAnnounced(texts []string) (announced address.List, _ error) {
	ctx, cancel := context.WithTimeout(context.Background(), announceTimeout)
	defer cancel()
	for _, text := range texts {
		_, endpoints, err := lookUpJoin(ctx, net.DefaultResolver.LookupNetIP, text)
		if err != nil {
			return nil, fmt.Errorf("announce: %w", err)
		}
		for _, e := range endpoints {
			if address.ScopeOf(e) == address.ScopeNone {
				return nil, fmt.Errorf("announce: others cannot dial %s", e)
			}
			announced = announced.With(address.Route{Endpoint: e})
		}
	}
	return announced, nil
}

func lookUpJoin(ctx context.Context, lookup lookupFunc, text string) (id wire.ID, endpoints []netip.AddrPort, _ error) {
	join, err := parseJoin(text)
	if err != nil {
		return id, nil, err
	}
	ips, err := lookup(ctx, join.network, join.host)
	for _, ip := range ips {
		endpoints = append(endpoints, netip.AddrPortFrom(ip.Unmap(), join.port))
	}
	return join.id, endpoints, err
}
