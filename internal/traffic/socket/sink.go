package socket

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	readSize      = 64 << 10
	receiveBuffer = 4 << 20
)

// Arrival is one datagram, or what one read of a TCP connection brought.
type Arrival struct {
	Time time.Duration // since the sink began to run
	Size int
	From string
}

// Sink receives traffic on one port. It never answers.
type Sink struct {
	packets *net.UDPConn
	streams net.Listener
}

// CheckListen finds mistakes in the arguments of Listen without touching the network.
func CheckListen(transport, address string) error {
	if _, port, err := net.SplitHostPort(address); err != nil || !validPort(port) {
		return fmt.Errorf("listen address %q is not HOST:PORT", address)
	}
	return checkTransport(transport)
}

// Listen opens the port. Run closes it.
func Listen(transport, address string) (*Sink, error) {
	if err := CheckListen(transport, address); err != nil {
		return nil, err
	}
	if transport == "tcp" {
		listener, err := net.Listen(transport, address)
		if err != nil {
			return nil, err
		}
		return &Sink{streams: listener}, nil
	}
	conn, err := net.ListenPacket(transport, address)
	if err != nil {
		return nil, err
	}
	packets := conn.(*net.UDPConn)
	_ = packets.SetReadBuffer(receiveBuffer) // the system may allow less, which only large runs notice
	return &Sink{packets: packets}, nil
}

// Addr returns the address that senders should target.
func (s *Sink) Addr() string {
	if s.packets != nil {
		return s.packets.LocalAddr().String()
	}
	return s.streams.Addr().String()
}

// Run calls record for each arrival, one call at a time, until ctx ends or record fails.
func (s *Sink) Run(ctx context.Context, record func(Arrival) error) error {
	var mu sync.Mutex
	start := time.Now()
	arrive := func(size int, from string) error {
		arrival := Arrival{time.Since(start), size, from} // stamped before waiting for the lock
		mu.Lock()
		defer mu.Unlock()
		return record(arrival)
	}
	if s.packets != nil {
		return s.readPackets(ctx, arrive)
	}
	return s.acceptStreams(ctx, arrive)
}

func (s *Sink) readPackets(ctx context.Context, arrive func(int, string) error) error {
	defer s.packets.Close()
	defer context.AfterFunc(ctx, func() { s.packets.Close() })()
	buffer := make([]byte, readSize)
	for {
		n, from, err := s.packets.ReadFromUDPAddrPort(buffer)
		if err == nil {
			err = arrive(n, from.String())
		}
		if err != nil {
			return unlessClosed(err)
		}
	}
}

func (s *Sink) acceptStreams(ctx context.Context, arrive func(int, string) error) error {
	group, running := errgroup.WithContext(ctx)
	context.AfterFunc(running, func() { s.streams.Close() })
	group.SetLimit(maxPlayers + 1)
	group.Go(func() error {
		for {
			conn, err := s.streams.Accept()
			if err != nil {
				return err
			}
			if !group.TryGo(func() error { return readStream(running, conn.(*net.TCPConn), arrive) }) {
				conn.Close()
			}
		}
	})
	return unlessClosed(group.Wait())
}

// readStream ends quietly when the sender goes, however it goes. Only a failure to record is an error.
func readStream(ctx context.Context, conn *net.TCPConn, arrive func(int, string) error) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	from, buffer := conn.RemoteAddr().String(), make([]byte, readSize)
	for {
		n := readDelayingAck(conn, buffer)
		if n <= 0 {
			return nil
		}
		if err := arrive(n, from); err != nil {
			return err
		}
	}
}

func unlessClosed(err error) error {
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
