package netem

import (
	"errors"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// recorder is a socket that only notes what is written to it, and when.
type recorder struct {
	net.PacketConn
	addr   *net.UDPAddr
	mu     sync.Mutex
	data   []byte
	times  []time.Time
	closed bool
}

func socketAt(ip net.IP, port int) *recorder {
	return &recorder{addr: &net.UDPAddr{IP: ip, Port: port}}
}

func (r *recorder) LocalAddr() net.Addr { return r.addr }

func (r *recorder) WriteTo(data []byte, _ net.Addr) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return 0, net.ErrClosed
	}
	r.data, r.times = append(r.data, data...), append(r.times, time.Now())
	return len(data), nil
}

func (r *recorder) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	return nil
}

func (r *recorder) written() string {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return string(r.data)
}

var loopback = net.IPv4(127, 0, 0, 1)

// write sends each letter as a packet, from one buffer, as quic-go does.
func write(c net.PacketConn, letters string, port int) {
	buffer := []byte{0}
	for _, buffer[0] = range []byte(letters) {
		_, _ = c.WriteTo(buffer, &net.UDPAddr{IP: loopback, Port: port})
	}
}

// inPair runs a test in virtual time with host 0 wrapped, and host 1 listening on all addresses at port 2.
func inPair(t *testing.T, test func(t *testing.T, e *Emulator, socket *recorder, wrapped net.PacketConn)) {
	synctest.Test(t, func(t *testing.T) {
		e := NewEmulator(NewConditions(constant(40*ms+ms/4), 0, 0), 1)
		defer e.Close()
		socket := socketAt(loopback, 1)
		e.Wrap(1)(socketAt(net.IPv6unspecified, 2))
		test(t, e, socket, e.Wrap(0)(socket))
	})
}

func TestPacketsLeaveOnTimeAndInOrder(t *testing.T) {
	inPair(t, func(t *testing.T, e *Emulator, socket *recorder, wrapped net.PacketConn) {
		write(wrapped, "abcdefgh", 2)
		time.Sleep(5 * ms)
		write(wrapped, "ij", 2)
		for _, step := range []struct {
			wait time.Duration
			want string
		}{{35 * ms, ""}, {ms, "abcdefgh"}, {5 * ms, "abcdefghij"}} {
			if time.Sleep(step.wait); socket.written() != step.want {
				t.Errorf("wrote %q, want %q", socket.written(), step.want)
			}
		}
		if got, want := e.TakeLag(), (Lag{Packets: 10, Mean: 3 * ms / 4, P99: 3 * ms / 4, Max: 3 * ms / 4}); got != want || e.TakeLag() != (Lag{}) {
			t.Errorf("lag %+v, want %+v and then none", got, want)
		}
	})
}

func TestAPartitionDropsPacketsButSparesOutsiders(t *testing.T) {
	inPair(t, func(t *testing.T, e *Emulator, socket *recorder, wrapped net.PacketConn) {
		e.conditions.Partition([]int{0})
		write(wrapped, "a", 2)
		write(wrapped, "b", 3)
		if time.Sleep(time.Second); socket.written() != "b" {
			t.Errorf("wrote %q", socket.written())
		}
	})
}

func TestAGoodbyeInFlightSurvivesClose(t *testing.T) {
	inPair(t, func(t *testing.T, e *Emulator, socket *recorder, wrapped net.PacketConn) {
		write(wrapped, "goodbye", 2)
		if err := wrapped.Close(); err != nil || socket.written() != "goodbye" || len(e.hosts) != 1 {
			t.Errorf("wrote %q, %d hosts left, %v", socket.written(), len(e.hosts), err)
		}
		if _, err := wrapped.WriteTo([]byte("x"), &net.UDPAddr{IP: loopback, Port: 2}); !errors.Is(err, net.ErrClosed) {
			t.Errorf("writing after Close: %v", err)
		}
	})
}

func TestAFloodIsBoundedAndCounted(t *testing.T) {
	inPair(t, func(t *testing.T, e *Emulator, socket *recorder, wrapped net.PacketConn) {
		write(wrapped, string(make([]byte, maxInFlight+7)), 2)
		if time.Sleep(time.Second); len(socket.written()) != maxInFlight || e.TakeLag().Overflowed != 7 {
			t.Errorf("wrote %d packets", len(socket.written()))
		}
	})
}

func TestSeparateProcessesDelayBothDirectionsAlike(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		sockets := []*recorder{socketAt(loopback, 4001), socketAt(net.IPv4zero, 4002)}
		for i, socket := range sockets {
			e := NewEmulator(NewConditions(internet(7), 0, 0), uint64(i))
			defer e.Close()
			write(e.WrapRemote(socket), "a", 4002-i)
		}
		time.Sleep(time.Second)
		if sockets[0].written()+sockets[1].written() != "aa" || !sockets[0].times[0].Equal(sockets[1].times[0]) || sockets[0].times[0].Equal(start) {
			t.Errorf("left at %v and %v", sockets[0].times, sockets[1].times)
		}
	})
}

func listen(t testing.TB, e *Emulator, host int) net.PacketConn {
	socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback})
	if err != nil {
		t.Fatal(err)
	}
	wrapped := e.Wrap(host)(socket)
	t.Cleanup(func() { wrapped.Close() })
	return wrapped
}

func TestRealSocketsCanBeTunedButNotBypassed(t *testing.T) {
	e := NewEmulator(NewConditions(constant(20*ms), 0, 0), 1)
	defer e.Close()
	a, b := listen(t, e, 0), listen(t, e, 1)
	if socket, ok := a.(tunable); !ok || socket.SetReadBuffer(1<<16) != nil {
		t.Error("quic-go could not size the buffers")
	}
	if _, ok := a.(interface {
		WriteMsgUDP(b, oob []byte, addr *net.UDPAddr) (int, int, error)
	}); ok {
		t.Error("quic-go would write past the emulator")
	}
	start := time.Now()
	write(a, "a", b.LocalAddr().(*net.UDPAddr).Port)
	_ = b.SetReadDeadline(start.Add(time.Minute))
	if _, from, err := b.ReadFrom(make([]byte, 1)); err != nil || from.String() != a.LocalAddr().String() || time.Since(start) < 20*ms {
		t.Errorf("from %v after %v: %v", from, time.Since(start), err)
	}
}

// BenchmarkEmulator sends 25,000 packets a second among 1,000 loopback sockets.
func BenchmarkEmulator(b *testing.B) {
	const sockets, perTick = 1000, 50
	e := NewEmulator(NewConditions(internet(1), 0, 0), 1)
	defer e.Close()
	conns := make([]net.PacketConn, sockets)
	for host := range conns {
		conns[host] = listen(b, e, host)
	}
	data, ticker := make([]byte, 60), time.NewTicker(2*ms)
	defer ticker.Stop()
	for i := 0; b.Loop(); i++ {
		if i%perTick == 0 {
			<-ticker.C
		}
		_, _ = conns[i%sockets].WriteTo(data, conns[(i*7+i/sockets)%sockets].LocalAddr())
	}
	lag := e.TakeLag()
	b.ReportMetric(lag.Mean.Seconds()*1000, "ms-mean-lag")
	b.ReportMetric(lag.P99.Seconds()*1000, "ms-p99-lag")
}
