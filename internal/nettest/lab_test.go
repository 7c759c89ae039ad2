package nettest

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

var namespaces atomic.Int32

// host is a network namespace. Its link to the outside is eth0.
type host struct {
	t     *testing.T
	name  string
	ports int
}

// newSwitch returns a namespace whose bridge br0 joins the hosts that are plugged into it.
func newSwitch(t *testing.T) *host {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("network namespaces need root")
	}
	for _, tool := range []string{"ip", "nft"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("install iproute2 and nftables: %v", err)
		}
	}
	t.Parallel()
	return newHost(t).withBridge()
}

func newHost(t *testing.T) *host {
	t.Helper()
	h := &host{t: t, name: fmt.Sprintf("quon-test-%d-%d", os.Getpid(), namespaces.Add(1))}
	if out, err := exec.Command("ip", "netns", "add", h.name).CombinedOutput(); err != nil {
		t.Skipf("this root may not make network namespaces: %s", out)
	}
	t.Cleanup(func() { _ = exec.Command("ip", "netns", "delete", h.name).Run() })
	h.run("ip link set lo up")
	return h
}

func (h *host) withBridge() *host {
	h.run("ip link add br0 type bridge; ip link set br0 up")
	return h
}

func (h *host) command(name string, args ...string) *exec.Cmd {
	return exec.Command("ip", append([]string{"netns", "exec", h.name, name}, args...)...)
}

// run runs a shell script inside the namespace.
func (h *host) run(format string, args ...any) string {
	h.t.Helper()
	script := fmt.Sprintf(format, args...)
	out, err := h.command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// sentBytes returns the kernel's count for eth0, without Ethernet headers.
func (h *host) sentBytes() float64 {
	h.t.Helper()
	const ethernetHeader = 14
	var bytes, packets float64
	if _, err := fmt.Sscan(h.run("cd /sys/class/net/eth0/statistics; cat tx_bytes tx_packets"), &bytes, &packets); err != nil {
		h.t.Fatal(err)
	}
	return bytes - ethernetHeader*packets
}

// plug adds a host with the given address and prefix to h's bridge.
func (h *host) plug(address string) *host {
	h.t.Helper()
	guest := newHost(h.t)
	h.ports++
	h.run("ip link add port%d type veth peer name eth0 netns %s; ip link set port%[1]d master br0 up", h.ports, guest.name)
	guest.run("echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_dad; ip address add %s dev eth0; ip link set eth0 up", address)
	return guest
}

// home adds a router at a public address, which masquerades with the given flags and lets in only
// answers, and returns the host behind it. Every home uses the same private network.
func (h *host) home(public, masquerade string) *host {
	h.t.Helper()
	router := h.plug(public + "/24").withBridge()
	router.run(`ip address add 192.168.1.1/24 dev br0; echo 1 >/proc/sys/net/ipv4/ip_forward
nft 'table ip home {
	chain nat { type nat hook postrouting priority srcnat; oifname eth0 masquerade %s; }
	chain input { type filter hook input priority filter; iifname eth0 drop; }
	chain forward { type filter hook forward priority filter; iifname eth0 ct state != established drop; }
}'`, masquerade)
	laptop := router.plug("192.168.1.2/24")
	laptop.run("ip route add default via 192.168.1.1")
	return laptop
}
