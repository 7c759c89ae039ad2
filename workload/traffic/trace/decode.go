package trace

import (
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

const (
	udpHeader = 8
	tcpHeader = 20 // without options
	// maxLayers stops a frame that is nothing but VLAN tags or tunnels.
	maxLayers = 16
)

// segment is what the headers of a frame say. Its size comes from their length fields,
// so it is right for a capture cut to headers and for a frame with padding.
type segment struct {
	ends endpoints
	size int
	seq  uint32 // of TCP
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

// decode finds the UDP or TCP segment of a frame from which cut bytes were left out of the capture.
// A fragmented datagram is reported whole, by its first fragment.
func (d *decoder) decode(next gopacket.LayerType, data []byte, cut int) (segment, bool) {
	for range maxLayers {
		link, isLink := d.links.Decoder(next)
		if !isLink {
			break
		}
		if link.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
			return segment{}, false
		}
		next, data = link.NextLayerType(), link.LayerPayload()
	}
	var p ipPayload
	var ok bool
	switch next {
	case layers.LayerTypeIPv4:
		p, ok = d.decodeIPv4(data, cut)
	case layers.LayerTypeIPv6:
		p, ok = d.decodeIPv6(data)
	}
	if !ok {
		return segment{}, false
	}
	return d.decodeTransport(p)
}

type ipPayload struct {
	from, to []byte
	protocol layers.IPProtocol
	data     []byte // as far as captured
	length   int    // as sent
}

func (d *decoder) decodeIPv4(data []byte, cut int) (ipPayload, bool) {
	ip := &d.ip4
	if ip.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil || ip.FragOffset != 0 {
		return ipPayload{}, false
	}
	length := int(ip.Length)
	if data[2] == 0 && data[3] == 0 { // left for the network card to fill in
		length = len(data) + cut
	}
	return ipPayload{ip.SrcIP, ip.DstIP, ip.Protocol, ip.Payload, length - len(ip.Contents)}, true
}

func (d *decoder) decodeIPv6(data []byte) (ipPayload, bool) {
	ip := &d.ip6
	if ip.DecodeFromBytes(data, gopacket.NilDecodeFeedback) != nil {
		return ipPayload{}, false
	}
	p := ipPayload{ip.SrcIP, ip.DstIP, ip.NextHeader, ip.Payload, int(ip.Length)}
	if ip.HopByHop != nil {
		p.protocol, p.length = ip.HopByHop.NextHeader, p.length-ip.HopByHop.ActualLength
	}
	for range maxLayers {
		var rest []byte
		switch p.protocol {
		case layers.IPProtocolIPv6Routing, layers.IPProtocolIPv6Destination:
			if d.extension.DecodeFromBytes(p.data, gopacket.NilDecodeFeedback) != nil {
				return p, false
			}
			p.protocol, rest = d.extension.NextHeader, d.extension.Payload
		case layers.IPProtocolIPv6Fragment:
			if d.fragment.DecodeFromBytes(p.data, gopacket.NilDecodeFeedback) != nil || d.fragment.FragmentOffset != 0 {
				return p, false
			}
			p.protocol, rest = d.fragment.NextHeader, d.fragment.Payload
		default:
			return p, true
		}
		p.data, p.length = rest, p.length-(len(p.data)-len(rest))
	}
	return p, false
}

func (d *decoder) decodeTransport(p ipPayload) (s segment, ok bool) {
	var fromPort, toPort uint16
	switch {
	case p.protocol == layers.IPProtocolUDP && d.udp.DecodeFromBytes(p.data, gopacket.NilDecodeFeedback) == nil:
		fromPort, toPort, s.size = uint16(d.udp.SrcPort), uint16(d.udp.DstPort), int(d.udp.Length)-udpHeader
	case p.protocol == layers.IPProtocolTCP && len(p.data) >= tcpHeader:
		// The options may be cut off. The decoder then fails, but only after it has read the fixed header.
		if _ = d.tcp.DecodeFromBytes(p.data[:tcpHeader], gopacket.NilDecodeFeedback); 4*int(d.tcp.DataOffset) < tcpHeader {
			return s, false
		}
		fromPort, toPort, s.size = uint16(d.tcp.SrcPort), uint16(d.tcp.DstPort), p.length-4*int(d.tcp.DataOffset)
		s.ends.tcp, s.seq = true, d.tcp.Seq
	default:
		return s, false
	}
	from, _ := netip.AddrFromSlice(p.from)
	to, _ := netip.AddrFromSlice(p.to)
	s.ends.from, s.ends.to = netip.AddrPortFrom(from, fromPort), netip.AddrPortFrom(to, toPort)
	return s, s.size >= 0
}
