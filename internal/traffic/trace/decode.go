package trace

import (
	"encoding/binary"
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

const (
	udpHeader   = 8
	tcpHeader   = 20 // without options
	pppoeHeader = 6
	// maxLayers stops a frame that is nothing but VLAN tags or tunnels.
	maxLayers = 16
)

// segment is what the headers of a frame say. Its size comes from their length fields,
// so it is right for a capture cut to headers and for a frame with padding.
type segment struct {
	ends endpoints
	size int
	// seq and opens are TCP's. A segment opens a connection if it has the SYN flag.
	seq   uint32
	opens bool
	// head is the start of a datagram's payload, as far as it was captured.
	head  [16]byte
	ipID  uint16
	point point
}

type endpoints struct {
	from, to netip.AddrPort
	tcp      bool
}

// decoder reuses its layers, so that a frame costs no allocation.
type decoder struct {
	links     gopacket.DecodingLayerContainer
	ip4       layers.IPv4
	ip6       layers.IPv6
	extension layers.IPv6ExtensionSkipper
	fragment  layers.IPv6Fragment
	udp       layers.UDP
	tcp       layers.TCP
}

func newDecoder() *decoder {
	d := &decoder{links: gopacket.DecodingLayerArray(nil)}
	for _, link := range []gopacket.DecodingLayer{
		&layers.Ethernet{}, &layers.Dot1Q{}, &layers.LinuxSLL{}, &layers.LinuxSLL2{}, &layers.Loopback{},
	} {
		d.links = d.links.Put(link)
	}
	return d
}

// firstLayer returns the outermost layer of a frame, and false for a link type that is not supported.
func firstLayer(link layers.LinkType, frame []byte) (gopacket.LayerType, bool) {
	const rawOfMostSystems, rawOfOpenBSD = 12, 14
	switch link {
	case layers.LinkTypeEthernet:
		return layers.LayerTypeEthernet, true
	case layers.LinkTypeLinuxSLL:
		return layers.LayerTypeLinuxSLL, true
	case layers.LinkTypeLinuxSLL2:
		return layers.LayerTypeLinuxSLL2, true
	case layers.LinkTypeNull, layers.LinkTypeLoop:
		return layers.LayerTypeLoopback, true
	case layers.LinkTypeRaw, layers.LinkTypeIPv4, layers.LinkTypeIPv6, rawOfMostSystems, rawOfOpenBSD:
		if len(frame) > 0 && frame[0]>>4 == 6 {
			return layers.LayerTypeIPv6, true
		}
		return layers.LayerTypeIPv4, true
	}
	return 0, false
}

// decode finds the UDP or TCP segment of a frame. A fragmented datagram is reported whole, by its first fragment.
func (d *decoder) decode(f frame) (segment, skipReason) {
	next, supported := firstLayer(f.link, f.data)
	if !supported {
		return segment{}, unknownLink
	}
	data := f.data
	where := point{fileInterface: f.InterfaceIndex}
	for range maxLayers {
		link, isLink := d.links.Decoder(next)
		if !isLink {
			break
		}
		if link.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
			return segment{}, badHeaders
		}
		where.addLink(link)
		next = link.NextLayerType()
		data = link.LayerPayload()
	}
	if next == layers.LayerTypePPPoE {
		next, data = insidePPPoE(data)
	}
	var p ipPayload
	skip := notIP
	switch next {
	case layers.LayerTypeIPv4:
		p, skip = d.decodeIPv4(data, f.Length-len(f.data))
	case layers.LayerTypeIPv6:
		p, skip = d.decodeIPv6(data)
	}
	if skip != "" {
		return segment{}, skip
	}
	s, skip := d.decodeTransport(p)
	s.point = where
	return s, skip
}

// addLink notes what a link layer says of where its frame was captured.
func (p *point) addLink(link gopacket.DecodingLayer) {
	switch l := link.(type) {
	case *layers.Ethernet:
		copy(p.sender[:], l.SrcMAC)
	case *layers.Dot1Q:
		p.vlan = l.VLANIdentifier
	case *layers.LinuxSLL:
		copy(p.sender[:], l.Addr)
		p.linuxWay = uint16(l.PacketType)
		p.anyInterface = true
	case *layers.LinuxSLL2:
		p.linuxWay = uint16(l.PacketType)
		p.linuxInterface = l.InterfaceIndex
	}
}

// insidePPPoE skips the headers of PPPoE and PPP. gopacket's decoder refuses a frame that was cut to headers.
func insidePPPoE(data []byte) (gopacket.LayerType, []byte) {
	const headers = pppoeHeader + 2
	if len(data) >= headers {
		switch layers.PPPType(binary.BigEndian.Uint16(data[pppoeHeader:])) {
		case layers.PPPTypeIPv4:
			return layers.LayerTypeIPv4, data[headers:]
		case layers.PPPTypeIPv6:
			return layers.LayerTypeIPv6, data[headers:]
		}
	}
	return gopacket.LayerTypeZero, nil
}

type ipPayload struct {
	from, to []byte
	protocol layers.IPProtocol
	data     []byte // as far as captured
	length   int    // as sent
	id       uint16 // of IPv4
}

// decodeIPv4 reads a packet from which cut bytes were left out of the capture.
func (d *decoder) decodeIPv4(data []byte, cut int) (ipPayload, skipReason) {
	ip := &d.ip4
	if ip.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return ipPayload{}, badHeaders
	}
	if ip.FragOffset != 0 {
		return ipPayload{}, laterFragment
	}
	length := int(ip.Length)
	if data[2] == 0 && data[3] == 0 { // left for the network card to fill in
		length = len(data) + cut
	}
	return ipPayload{ip.SrcIP, ip.DstIP, ip.Protocol, ip.Payload, length - len(ip.Contents), ip.Id}, ""
}

func (d *decoder) decodeIPv6(data []byte) (ipPayload, skipReason) {
	ip := &d.ip6
	if ip.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return ipPayload{}, badHeaders
	}
	p := ipPayload{ip.SrcIP, ip.DstIP, ip.NextHeader, ip.Payload, int(ip.Length), 0}
	if ip.HopByHop != nil {
		p.protocol, p.length = ip.HopByHop.NextHeader, p.length-ip.HopByHop.ActualLength
	}
	for range maxLayers {
		var rest []byte
		switch p.protocol {
		case layers.IPProtocolIPv6Routing, layers.IPProtocolIPv6Destination:
			if d.extension.DecodeFromBytes(p.data, gopacket.NilDecodeFeedback) != nil {
				return p, badHeaders
			}
			p.protocol, rest = d.extension.NextHeader, d.extension.Payload
		case layers.IPProtocolIPv6Fragment:
			if d.fragment.DecodeFromBytes(p.data, gopacket.NilDecodeFeedback) != nil {
				return p, badHeaders
			}
			if d.fragment.FragmentOffset != 0 {
				return p, laterFragment
			}
			p.protocol, rest = d.fragment.NextHeader, d.fragment.Payload
		default:
			return p, ""
		}
		p.data, p.length = rest, p.length-(len(p.data)-len(rest))
	}
	return p, badHeaders
}

func (d *decoder) decodeTransport(p ipPayload) (s segment, _ skipReason) {
	var fromPort, toPort uint16
	switch {
	case p.protocol == layers.IPProtocolUDP && d.udp.DecodeFromBytes(p.data, gopacket.NilDecodeFeedback) == nil:
		fromPort, toPort, s.size = uint16(d.udp.SrcPort), uint16(d.udp.DstPort), int(d.udp.Length)-udpHeader
		copy(s.head[:], d.udp.Payload)
		s.ipID = p.id
	case p.protocol == layers.IPProtocolTCP && len(p.data) >= tcpHeader:
		// The options may be cut off. The decoder then fails, but only after it has read the fixed header.
		if _ = d.tcp.DecodeFromBytes(p.data[:tcpHeader], gopacket.NilDecodeFeedback); 4*int(d.tcp.DataOffset) < tcpHeader {
			return s, badHeaders
		}
		fromPort, toPort, s.size = uint16(d.tcp.SrcPort), uint16(d.tcp.DstPort), p.length-4*int(d.tcp.DataOffset)
		s.ends.tcp = true
		s.seq = d.tcp.Seq
		s.opens = d.tcp.SYN
	case p.protocol == layers.IPProtocolUDP || p.protocol == layers.IPProtocolTCP:
		return s, badHeaders
	default:
		return s, notTransport
	}
	from, _ := netip.AddrFromSlice(p.from)
	to, _ := netip.AddrFromSlice(p.to)
	s.ends.from, s.ends.to = netip.AddrPortFrom(from, fromPort), netip.AddrPortFrom(to, toPort)
	if s.size < 0 {
		return s, badHeaders
	}
	return s, ""
}
