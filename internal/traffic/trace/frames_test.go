package trace

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

type record struct {
	at    time.Duration
	frame []byte
	iface int
}

// captureOf writes pcapng with two interfaces.
func captureOf(link layers.LinkType, records []record) []byte {
	var file bytes.Buffer
	w := must(pcapgo.NewNgWriter(&file, link))
	must(w.AddInterface(pcapgo.NgInterface{LinkType: link}))
	slices.SortStableFunc(records, func(a, b record) int { return int(a.at - b.at) })
	for _, r := range records {
		info := gopacket.CaptureInfo{Timestamp: time.Unix(1.7e9, 0).Add(r.at), Length: len(r.frame), CaptureLength: len(r.frame), InterfaceIndex: r.iface}
		succeed(w.WritePacket(info, r.frame))
	}
	succeed(w.Flush())
	return file.Bytes()
}

func wantSteady(t *testing.T, content []byte, packets int, gap float64) *Trace {
	t.Helper()
	got, err := survey(t, content, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if f := got.Flows[0]; f.Packets != packets || math.Abs(f.Gap.Mean-gap) > 0.02 {
		t.Errorf("%d packets %v ms apart, want %d and %v", f.Packets, f.Gap.Mean, packets, gap)
	}
	return got
}

func TestAPacketSeenAtTwoPointsCountsOnceButOneSentTwiceCountsTwice(t *testing.T) {
	for name, c := range map[string]struct {
		link layers.LinkType
		move func(*record)
	}{
		"in and out of a bridge":        {layers.LinkTypeLinuxSLL2, func(r *record) { r.frame[10] = 4 }},
		"a port and its bridge":         {layers.LinkTypeLinuxSLL2, func(r *record) { r.frame[7] = 9 }},
		"in and out, by an old tcpdump": {layers.LinkTypeLinuxSLL, func(r *record) { r.frame[1] = 4 }},
		"before and after a router":     {layers.LinkTypeEthernet, func(r *record) { r.frame[11] = 1 }},
		"two interfaces":                {layers.LinkTypeRaw, func(r *record) { r.iface = 1 }},
	} {
		for _, delay := range []time.Duration{8 * time.Microsecond, 120 * time.Millisecond} {
			t.Run(name, func(t *testing.T) {
				var once, twice, moved []record
				for i := range 40 {
					first := record{at: time.Duration(i) * 50 * time.Millisecond, frame: format{link: c.link, ipv6: delay > time.Millisecond}.frame(sent{size: 30 + i%3})}
					second := record{at: first.at + delay, frame: slices.Clone(first.frame)}
					c.move(&second)
					once = append(once, first, second)
					twice = append(twice, first, first, second, second)
					if i >= 20 {
						first = record{first.at, second.frame, second.iface}
					}
					first.frame = slices.Clone(first.frame)
					first.frame[len(first.frame)-30-i%3] = byte(i)
					moved = append(moved, first)
				}
				if got := wantSteady(t, captureOf(c.link, once), 40, 50); !strings.Contains(strings.Join(got.Notes, ""), "left out: 40") {
					t.Errorf("the notes are %q", got.Notes)
				}
				wantSteady(t, captureOf(c.link, twice), 80, 50*39/79.0)
				wantSteady(t, captureOf(c.link, moved), 40, 50)
			})
		}
	}
}

func TestEqualFramesWhoseInterfacesAreUnknownAreToldApartByIDOrWarnedOf(t *testing.T) {
	for _, c := range []struct {
		link    layers.LinkType
		header  int
		ids     [2]byte
		apart   time.Duration
		packets int
		warns   bool
	}{
		{layers.LinkTypeLinuxSLL, 16, [2]byte{1, 1}, time.Microsecond, 1, false},
		{layers.LinkTypeLinuxSLL, 16, [2]byte{1, 2}, time.Microsecond, 2, false},
		{layers.LinkTypeLinuxSLL, 16, [2]byte{1, 1}, 50 * time.Millisecond, 2, false},
		{layers.LinkTypeLinuxSLL, 16, [2]byte{0, 0}, time.Microsecond, 2, true},
		{layers.LinkTypeEthernet, 14, [2]byte{1, 1}, time.Microsecond, 2, true},
		{layers.LinkTypeEthernet, 14, [2]byte{0, 0}, time.Microsecond, 2, false},
	} {
		var records []record
		for i, id := range c.ids {
			frame := format{link: c.link}.frame(sent{size: 30})
			frame[c.header+5] = id
			records = append(records, record{at: time.Duration(i) * c.apart, frame: frame})
		}
		got := must(survey(t, captureOf(c.link, records), Options{}))
		if got.Flows[0].Packets != c.packets || (got.Warnings != nil) != c.warns {
			t.Errorf("%+v: %s, warnings %q", c, describe(got), got.Warnings)
		}
	}
}

func TestAnEqualPacketLongAfterIsNoCopy(t *testing.T) {
	frame := ethernet.frame(sent{size: 30})
	wantSteady(t, captureOf(ethernet.link, []record{{0, frame, 0}, {5 * time.Second, frame, 1}}), 2, 5000)
}

var rawTCP = format{link: layers.LinkTypeRaw, tcp: true}

func TestEachByteOfTCPCountsOnceInWhateverOrderItComes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var packets []sent
		var want []int
		seen := map[int]bool{}
		for i := range 60 {
			start := 20*i + rng.IntN(200)
			p := sent{client: 2, size: 1 + rng.IntN(60), seq: uint32(start - 600)} // through zero
			before := len(seen)
			for b := range p.size {
				seen[start+b] = true
			}
			packets = append(packets, p)
			if len(seen) > before {
				want = append(want, len(seen)-before)
			}
		}
		var got []int
		succeed(must(survey(t, rawTCP.capture(packets), Options{})).Each(t.Context(), func(p Packet) { got = append(got, p.Size) }))
		if !slices.Equal(got, want) {
			t.Fatalf("sizes %v, want %v", got, want)
		}
	}
}

func TestANewConnectionBetweenTheSamePortsRepeatsNothing(t *testing.T) {
	syn := rawTCP.frame(sent{seq: 99})
	syn[20+13] = 2
	data := rawTCP.frame(sent{size: 30, seq: 100})
	wantSteady(t, captureOf(rawTCP.link, []record{{0, data, 0}, {time.Millisecond, syn, 0}, {time.Second, data, 0}}), 2, 1000)
	farAhead := rawTCP.frame(sent{size: 30, seq: 1 << 30})
	wantSteady(t, captureOf(rawTCP.link, []record{{0, data, 0}, {time.Second, farAhead, 0}, {2 * time.Second, data, 0}}), 3, 1000)
}

// block writes one block of a pcapng file.
func block(order binary.AppendByteOrder, kind uint32, words []uint32, data []byte) []byte {
	length := uint32(12 + 4*len(words) + (len(data)+3)/4*4)
	var b []byte
	for _, word := range append([]uint32{kind, length}, words...) {
		b = order.AppendUint32(b, word)
	}
	return order.AppendUint32(slices.Concat(b, data, make([]byte, -len(data)&3)), length)
}

func sectionWith(order binary.AppendByteOrder, resolution byte) []byte {
	pair := func(a, b uint16) []byte { return order.AppendUint16(order.AppendUint16(nil, a), b) }
	return slices.Concat(
		block(order, 0x0a0d0d0a, []uint32{0x1a2b3c4d}, append(pair(1, 0), bytes.Repeat([]byte{0xff}, 8)...)),
		block(order, 1, nil, slices.Concat(pair(1, 0), pair(0, 0), pair(9, 1), []byte{resolution, 0, 0, 0}, pair(0, 0))))
}

func TestPcapngTimesAreRightInEveryResolution(t *testing.T) {
	frame := ethernet.frame(sent{size: 30})
	for resolution, perSecond := range map[byte]uint64{3: 1e3, 9: 1e9, 12: 1e12, 0x80 | 20: 1 << 20, 0x80 | 29: 1 << 29, 0x80 | 30: 1 << 30, 0x80 | 32: 1 << 32} {
		for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			content := sectionWith(order, resolution)
			for i := range uint64(60) {
				high, low := bits.Mul64(20_000+i, perSecond)
				ticks, _ := bits.Div64(high, low, 20)
				content = append(content, block(order, 6, []uint32{0, uint32(ticks >> 32), uint32(ticks), uint32(len(frame)), uint32(len(frame))}, frame)...)
				content = append(content, block(order, 0xbad, []uint32{1, 2, 3}, nil)...)
			}
			if gap := wantSteady(t, content, 60, 50).Flows[0].Gap; gap.Max-gap.Min > 0.002 {
				t.Errorf("resolution %#x, %v: gaps of %+v", resolution, order, gap)
			}
		}
	}
}

func TestACaptureWithoutTimesIsRefusedForThat(t *testing.T) {
	frame := ethernet.frame(sent{size: 30})
	simple := block(binary.LittleEndian, 3, []uint32{uint32(len(frame))}, frame)
	_, err := survey(t, slices.Concat(sectionWith(binary.LittleEndian, 6), simple, simple), Options{})
	wantError(t, err, "packet 1: it has no time")
	_, err = survey(t, captureOf(ethernet.link, []record{{frame: frame}, {frame: frame}}), Options{})
	wantError(t, err, "have the same time")
}

func TestPPPoEIsRead(t *testing.T) {
	for protocol, f := range map[byte]format{0x21: {link: layers.LinkTypeRaw}, 0x57: {link: layers.LinkTypeRaw, ipv6: true}} {
		var records []record
		for i := range 10 {
			packet := f.frame(sent{size: 100})
			frame := slices.Concat(make([]byte, 12), []byte{0x81, 0, 0, 7, 0x88, 0x64, 0x11, 0, 0, 1, 0, byte(len(packet) + 2), 0, protocol}, packet)
			records = append(records, record{at: time.Duration(i) * 50 * time.Millisecond, frame: frame[:80]})
		}
		if got := wantSteady(t, captureOf(ethernet.link, records), 10, 50); got.Flows[0].Size.Mean != 100 {
			t.Errorf("got %s", describe(got))
		}
	}
}

func TestFramesThatAreLeftOutGetTheirOwnReason(t *testing.T) {
	for want, spoil := range map[string]func([]byte) []byte{
		"that are not IP":        func(f []byte) []byte { f[13] = 0x06; return f },
		"neither UDP nor TCP":    func(f []byte) []byte { f[14+9] = byte(layers.IPProtocolGRE); return f },
		"later fragments":        func(f []byte) []byte { f[14+7] = 185; return f },
		"headers are cut off or": func(f []byte) []byte { return f[:38] },
	} {
		_, err := survey(t, captureOf(ethernet.link, []record{{frame: spoil(ethernet.frame(sent{size: 30}))}}), Options{})
		wantError(t, err, want)
	}
}
