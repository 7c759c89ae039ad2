package trace

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"
)

var ethernet = format{link: layers.LinkTypeEthernet}

func TestEveryKindOfCaptureGivesTheFlowsOfPlainEthernet(t *testing.T) {
	plain := must(survey(t, ethernet.capture(match()), Options{}))
	headerBytes := map[layers.LinkType]int{
		layers.LinkTypeEthernet: 14, layers.LinkTypeLinuxSLL: 16, layers.LinkTypeLinuxSLL2: 20,
		layers.LinkTypeNull: 4, layers.LinkTypeLoop: 4, layers.LinkTypeRaw: 0,
	}
	for link, linkHeader := range headerBytes {
		for choices := range 1 << 6 {
			has := func(bit int) bool { return choices>>bit&1 == 1 }
			f := format{link: link, vlan: has(0), ipv6: has(1), tcp: has(2), pcapng: has(3)}
			if f.vlan && link != layers.LinkTypeEthernet {
				continue
			}
			if has(4) { // cut to headers, which loses TCP's options too
				f.snap = linkHeader + 20 + 8 + 8*(choices&1) + 20*(choices>>1&1) + 12*(choices>>2&1)
			}
			content := f.capture(match())
			if has(5) {
				content = zipped(content)
			}
			got, err := survey(t, content, Options{})
			if err != nil {
				t.Fatalf("%+v: %v", f, err)
			}
			if describe(got) != matchFlows || got.Warnings != nil || got.Flows[1].Gap != plain.Flows[1].Gap {
				t.Fatalf("%+v: %s, gaps %+v, warnings %q", f, describe(got), got.Flows[1].Gap, got.Warnings)
			}
		}
	}
}

func TestACaptureThatEndsInMidPacketIsUsedWithAWarning(t *testing.T) {
	for _, f := range []format{ethernet, {link: layers.LinkTypeEthernet, pcapng: true}} {
		whole := f.capture(match()[:3])
		for cut := len(f.capture(match()[:2])) + 1; cut < len(whole); cut++ {
			got := must(survey(t, whole[:cut], Options{}))
			if len(got.Flows) != 2 || !strings.Contains(strings.Join(got.Warnings, ""), "ends in the middle of packet 3") {
				t.Fatalf("%+v cut at %d of %d: %s, warnings %q", f, cut, len(whole), describe(got), got.Warnings)
			}
		}
	}
	content := zipped(ethernet.capture(match()))
	if got := must(survey(t, content[:len(content)-30], Options{})); got.Warnings == nil {
		t.Errorf("a cut gzip file gave %s and no warning", describe(got))
	}
}

func TestACaptureWithNoMatchingFlowIsAnError(t *testing.T) {
	_, err := survey(t, ethernet.capture(match()), Options{Port: 9})
	wantError(t, err, "no flow matches (packets of other ports are left out: 30)")
	_, err = survey(t, ethernet.capture(nil), Options{})
	wantError(t, err, "no flow matches (it holds no packets)")
	_, err = survey(t, format{link: layers.LinkTypeIEEE802_11}.capture(match()), Options{})
	wantError(t, err, "link that is not Ethernet")
	_, err = survey(t, ethernet.capture(match())[:10], Options{})
	wantError(t, err, "header is damaged or cut short")
	_, err = survey(t, ethernet.capture(match()), Options{Flow: 4})
	wantError(t, err, "there is no flow 4")
}

func TestChoosingTheServer(t *testing.T) {
	loudClients := []sent{{2, false, 900, 0}, {2, false, 900, 0}, {3, false, 900, 0}, {2, true, 9, 0}}
	for _, c := range []struct {
		packets []sent
		options Options
		want    string
	}{
		{loudClients, Options{}, "client 2 x 900.0 B, client 1 x 900.0 B, server 1 x 9.0 B"},
		{loudClients[:2], Options{}, "server 2 x 900.0 B"},
		{loudClients[:2], Options{Port: serverPort}, "client 2 x 900.0 B"},
		{loudClients, Options{Flow: 2}, " 2 x 900.0 B, client 1 x 900.0 B,  1 x 9.0 B"},
	} {
		if got := describe(must(survey(t, ethernet.capture(c.packets), c.options))); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.options, got, c.want)
		}
	}
}

func TestAcknowledgementsAndRetransmissionsAreNoMessages(t *testing.T) {
	packets := []sent{{2, true, 10, 1<<32 - 5}, {2, false, 0, 7}, {2, true, 10, 1<<32 - 5}, {2, true, 30, 5}}
	got := must(survey(t, format{link: layers.LinkTypeRaw, tcp: true}.capture(packets), Options{}))
	if describe(got) != "server 2 x 20.0 B" || got.Flows[0].Gap.Mean != 30 {
		t.Errorf("got %s, %v ms apart", describe(got), got.Flows[0].Gap.Mean)
	}
}

func TestAFragmentedDatagramCountsOnceAndWhole(t *testing.T) {
	first := format{link: layers.LinkTypeRaw}.frame(sent{size: 3000})[:1500]
	binary.BigEndian.PutUint16(first[2:], 1500)
	first[6] = 0x20 // more fragments
	later := slices.Clone(first)
	later[7] = 185 // an offset
	got := must(survey(t, captureOf(layers.LinkTypeRaw, []record{{frame: first}, {frame: later}}), Options{}))
	if describe(got) != "server 1 x 3000.0 B" {
		t.Errorf("got %s", describe(got))
	}
}

func TestCapturesPastTheLimitsAreRefused(t *testing.T) {
	header := ethernet.capture(nil)
	binary.LittleEndian.PutUint32(header[16:], 1<<31-1)
	hugeRecord := slices.Concat(header, make([]byte, 8), []byte{0, 0, 0, 64, 0, 0, 0, 64}, make([]byte, maxOverhead+1<<20))
	_, err := survey(t, hugeRecord, Options{})
	wantError(t, err, "packet 1: over 16 MiB in one record")

	blank := slices.Concat(make([]byte, 8), []byte{0, 0, 4, 0, 0, 0, 4, 0}, make([]byte, 4<<16))
	_, err = survey(t, append(zipped(header), slices.Repeat(zipped(blank), 400)...), Options{})
	wantError(t, err, "unzips to over 250 times its size")
}

// FuzzTrace covers captures and text, which share their way in.
func FuzzTrace(f *testing.F) {
	f.Add(ethernet.capture(match()[:4]))
	f.Add(format{link: layers.LinkTypeLinuxSLL2, ipv6: true, tcp: true, pcapng: true}.capture(match()[:4]))
	f.Add(sectionWith(binary.BigEndian, 0x80|32))
	f.Add([]byte("gap_ms,size,client\n,30,a\n5,0,B\n50,40,A\n"))
	f.Add([]byte("0\t30\t1\n9000\t31\t1\n"))
	f.Add([]byte("time;size;source;destination\n2024-01-31 10:00:00,5;30;a;b\n2024-01-31 10:00:01;9;b;a\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		got, err := survey(t, content, Options{})
		if err != nil {
			return
		}
		left := 0
		for _, flow := range slices.Concat(got.Side("client"), got.Side("server")) {
			left += flow.Packets
		}
		succeed(got.Each(t.Context(), func(p Packet) {
			if left--; p.Size < 1 || !(p.Gap >= 0) {
				t.Fatalf("got %+v", p)
			}
		}))
		if left != 0 {
			t.Fatalf("the two passes differ by %d packets", left)
		}
	})
}
