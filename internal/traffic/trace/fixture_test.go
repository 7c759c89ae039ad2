package trace

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

const serverPort = 27015

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(err error) { must(0, err) }

// sent is one packet between the server, host 1, and a client.
type sent struct {
	client byte
	down   bool
	size   int
	seq    uint32
}

// match is two clients' game, one packet every 10 ms. Its shortest frames get Ethernet's padding.
func match() (packets []sent) {
	for i := range 12 {
		packets = append(packets, sent{2, false, 2 + i%3, uint32(100 * i)}, sent{2, true, 200 + 10*i, uint32(1000 * i)})
		if i%2 == 0 {
			packets = append(packets, sent{3, false, 50, uint32(100 * i)})
		}
	}
	return packets
}

const matchFlows = "client 12 x 3.0 B, server 12 x 255.0 B, client 6 x 50.0 B"

// format is one way to capture packets.
type format struct {
	link                    layers.LinkType
	vlan, ipv6, tcp, pcapng bool
	snap                    int
}

func (f format) frame(p sent) []byte {
	hosts, ports := []byte{p.client, 1}, []uint16{50000, serverPort}
	if p.down {
		slices.Reverse(hosts)
		slices.Reverse(ports)
	}
	protocol, kind, family := layers.IPProtocolUDP, layers.EthernetTypeIPv4, byte(layers.ProtocolFamilyIPv4)
	var transport gopacket.SerializableLayer = &layers.UDP{SrcPort: layers.UDPPort(ports[0]), DstPort: layers.UDPPort(ports[1])}
	if f.tcp {
		protocol, transport = layers.IPProtocolTCP, &layers.TCP{SrcPort: layers.TCPPort(ports[0]), DstPort: layers.TCPPort(ports[1]),
			Seq: p.seq, Options: []layers.TCPOption{{OptionType: layers.TCPOptionKindTimestamps, OptionData: make([]byte, 8)}}}
	}
	var ip gopacket.SerializableLayer = &layers.IPv4{Version: 4, Protocol: protocol, SrcIP: net.IP{192, 0, 2, hosts[0]}, DstIP: net.IP{192, 0, 2, hosts[1]}}
	if f.ipv6 {
		address := func(host byte) net.IP { return net.ParseIP(fmt.Sprint("2001:db8::", host)) }
		ip = &layers.IPv6{Version: 6, NextHeader: protocol, SrcIP: address(hosts[0]), DstIP: address(hosts[1])}
		kind, family = layers.EthernetTypeIPv6, byte(layers.ProtocolFamilyIPv6Darwin)
	}
	buffer := gopacket.NewSerializeBuffer()
	succeed(gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true}, ip, transport, gopacket.Payload(make([]byte, p.size))))
	packet, kindBytes := buffer.Bytes(), binary.BigEndian.AppendUint16(nil, uint16(kind))
	switch f.link {
	case layers.LinkTypeEthernet:
		if f.vlan {
			kindBytes = append([]byte{0x88, 0xa8, 0, 5, 0x81, 0, 0, 7}, kindBytes...)
		}
		return slices.Concat(make([]byte, 12), kindBytes, packet, make([]byte, max(46-len(packet), 0)))
	case layers.LinkTypeLinuxSLL:
		return slices.Concat([]byte{0, 0, 0, 1, 0, 6}, make([]byte, 8), kindBytes, packet)
	case layers.LinkTypeLinuxSLL2:
		return slices.Concat(kindBytes, []byte{0, 0, 0, 0, 0, 2, 0, 1, 0, 6}, make([]byte, 8), packet)
	case layers.LinkTypeNull:
		return slices.Concat([]byte{family, 0, 0, 0}, packet)
	case layers.LinkTypeLoop:
		return slices.Concat([]byte{0, 0, 0, family}, packet)
	}
	return packet
}

func (f format) capture(packets []sent) []byte {
	var file bytes.Buffer
	var write func(gopacket.CaptureInfo, []byte) error
	flush := func() error { return nil }
	if f.pcapng {
		w := must(pcapgo.NewNgWriter(&file, f.link))
		write, flush = w.WritePacket, w.Flush
	} else {
		w := pcapgo.NewWriter(&file)
		succeed(w.WriteFileHeader(65535, f.link))
		write = w.WritePacket
	}
	for i, p := range packets {
		frame := f.frame(p)
		info := gopacket.CaptureInfo{Timestamp: time.UnixMilli(1.7e12 + 10*int64(i)), Length: len(frame), CaptureLength: len(frame)}
		if f.snap > 0 {
			info.CaptureLength = min(f.snap, len(frame))
		}
		succeed(write(info, frame[:info.CaptureLength]))
	}
	succeed(flush())
	return file.Bytes()
}

func zipped(content []byte) []byte {
	var file bytes.Buffer
	w := must(gzip.NewWriterLevel(&file, gzip.BestSpeed))
	must(w.Write(content))
	succeed(w.Close())
	return file.Bytes()
}

// survey reads content under a name that says nothing true about it.
func survey(t *testing.T, content []byte, options Options) (*Trace, error) {
	path := filepath.Join(t.TempDir(), "game.pcap")
	succeed(os.WriteFile(path, content, 0o600))
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	return file.Survey(t.Context(), options)
}

func describe(t *Trace) string {
	var flows []string
	for _, f := range t.Flows {
		flows = append(flows, fmt.Sprintf("%s %d x %.1f B", f.Direction, f.Packets, f.Size.Mean))
	}
	return strings.Join(flows, ", ")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
