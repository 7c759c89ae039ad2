package doctor

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"syscall"
	"time"

	"github.com/quon/quon/node/transport"
)

// neededMTU holds QUIC's 1,200 B under UDP and IPv6.
const neededMTU = 1248

func checkUDP(listen string) Check {
	conn, err := net.ListenPacket("udp", cmp.Or(listen, ":0"))
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return found(Failed, "%v", err).fix("stop the program that has the port (ss -ulpn names it), or choose another with --listen")
	case err != nil:
		return found(Failed, "%v", err).fix("give --listen an address of this host, or none, and a port above 1023, such as :4001")
	}
	defer conn.Close()
	self := *conn.LocalAddr().(*net.UDPAddr)
	if self.IP.IsUnspecified() {
		self.IP = net.IPv4(127, 0, 0, 1)
	}
	packet := make([]byte, 1200)
	if _, err = conn.WriteTo(packet, &self); err == nil {
		_ = conn.SetReadDeadline(time.Now().Add(2 * time.Second))
		_, _, err = conn.ReadFrom(packet)
	}
	if err != nil {
		return found(Failed, "a packet to %s from itself did not arrive: %v", &self, err).fix("bring up the loopback interface, and let UDP through this host's firewall")
	}
	return found(OK, "a socket on %s sends and receives", conn.LocalAddr())
}

// interfaces returns those that are up and have an address.
func interfaces() []net.Interface {
	all, _ := net.Interfaces()
	return slices.DeleteFunc(all, func(i net.Interface) bool {
		addrs, _ := i.Addrs()
		return i.Flags&net.FlagUp == 0 || len(addrs) == 0
	})
}

func judgeMTU(up []net.Interface) Check {
	if len(up) == 0 {
		return found(Skipped, "no interface is up")
	}
	least := slices.MinFunc(up, func(a, b net.Interface) int { return cmp.Compare(a.MTU, b.MTU) })
	if least.MTU < neededMTU {
		return found(Warning, "%s has an MTU of %d B, so packets of up to %d B are cut into fragments, which many networks drop", least.Name, least.MTU, neededMTU).
			fix("ip link set dev %s mtu 1280", least.Name)
	}
	return found(OK, "the smallest is %d B, on %s; packets never exceed %d B", least.MTU, least.Name, neededMTU)
}

func grantedBuffers() int {
	conn, err := net.ListenUDP("udp", nil)
	if err != nil {
		return 0
	}
	defer conn.Close()
	return transport.GrowBuffers(conn)
}

func judgeBuffers(granted int) Check {
	if granted < transport.SocketBuffer {
		return found(Warning, "a socket gets %d of the %d KiB that it asks for, so bursts may be lost", granted>>10, transport.SocketBuffer>>10).
			fix("on the host, not in a container: %s", transport.BufferFix())
	}
	return found(OK, "a socket gets %d KiB each way", granted>>10)
}
