package trace

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// maxDescriptions bounds the interfaces and host names of a pcapng file.
const maxDescriptions = 200_000

const pcapngMagic = "\x0a\x0d\x0d\x0a"

var captureMagics = []string{pcapngMagic, "\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d"}

func isCapture(magic string) bool { return slices.Contains(captureMagics, magic) }

var errNoTime = errors.New("it has no time, because the file keeps simple packet blocks: capture again, as pcap or with tcpdump or Wireshark")

// frame is one record of a capture.
type frame struct {
	gopacket.CaptureInfo
	data []byte
	link layers.LinkType
}

// frameReader returns the next frame, which is valid until the call after.
type frameReader func() (frame, error)

func openPcap(r io.Reader) (frameReader, error) {
	pcap, err := pcapgo.NewReader(r)
	return func() (frame, error) {
		data, info, err := pcap.ZeroCopyReadPacketData()
		if errors.Is(err, io.EOF) && info.CaptureLength > 0 {
			err = io.ErrUnexpectedEOF // the file ends right after a record's header
		}
		return frame{info, data, pcap.LinkType()}, err
	}, err
}

func openPcapng(r io.Reader) (frameReader, error) {
	blocks := &blockReader{reader: bufio.NewReader(r)}
	ng, err := pcapgo.NewNgReader(blocks, pcapgo.NgReaderOptions{WantMixedLinkType: true})
	return func() (frame, error) {
		data, info, err := ng.ZeroCopyReadPacketData()
		switch {
		case err != nil:
			return frame{}, err
		case ng.NInterfaces()+ng.NNames() > maxDescriptions:
			return frame{}, fmt.Errorf("more than %d interfaces and host names", maxDescriptions)
		case info.Timestamp.IsZero():
			return frame{}, errNoTime
		}
		iface, err := ng.Interface(info.InterfaceIndex)
		if iface.TimestampResolution.Binary() {
			info.Timestamp = binaryTime(blocks.ticks, iface.TimestampResolution.Exponent(), iface.TimestampOffset)
		}
		return frame{info, data, iface.LinkType}, err
	}, err
}

// binaryTime converts ticks of 2^-exponent seconds, which count from offset seconds after the epoch.
func binaryTime(ticks uint64, exponent uint8, offset uint64) time.Time {
	fraction := ticks << (64 - exponent)
	nanoseconds, _ := bits.Mul64(fraction, uint64(time.Second))
	return time.Unix(int64(ticks>>exponent+offset), int64(nanoseconds))
}

// blockReader passes a pcapng file on, never more than one block in a read, so it knows which block pcapgo is in.
// pcapgo rounds a binary resolution to whole nanoseconds a tick, and keeps no ticks to mend its times from.
type blockReader struct {
	reader *bufio.Reader
	order  binary.ByteOrder
	// left counts the bytes of the present block that are still to be read.
	left uint32
	// ticks is the time stamp of the present block, if that is a packet.
	ticks uint64
}

func (b *blockReader) Read(p []byte) (int, error) {
	if b.left == 0 {
		b.startBlock()
	}
	n, err := b.reader.Read(p[:min(uint64(len(p)), uint64(b.left))])
	b.left -= uint32(n)
	return n, err
}

// startBlock reads the five words that start a block: type, length, byte order or interface, and the time in two.
// It leaves a short or damaged block for pcapgo to find.
func (b *blockReader) startBlock() {
	var head [20]byte
	peeked, _ := b.reader.Peek(len(head)) // a failure shows again at the next read
	copy(head[:], peeked)
	if b.order == nil || string(head[:4]) == pcapngMagic {
		b.order = binary.LittleEndian
		if string(head[8:12]) == "\x1a\x2b\x3c\x4d" {
			b.order = binary.BigEndian
		}
	}
	b.left = max(b.order.Uint32(head[4:]), 1)
	b.ticks = uint64(b.order.Uint32(head[12:]))<<32 | uint64(b.order.Uint32(head[16:]))
}
