package transport

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/quon/quon/node/wire"
)

// A stream carries frames: uvarint(length<<2 | kind), then the body.
type frameKind uint64

const (
	frameReliable   frameKind = iota
	frameUnreliable           // on a path without datagrams
	frameGreeting             // the first frame; later ones bring a changed address
	frameMove                 // the steps by which a relayed link turns direct

	kindBits = 2
)

// readBuffer holds most frames. A longer one gets a buffer of its own, so that idle links stay small.
const readBuffer = 256

func appendFrame(dst []byte, kind frameKind, body []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(body))<<kindBits|uint64(kind)), body...)
}

// writeFrame writes to a path that has no streamWriter. If it fails, it aborts p.
func writeFrame(p path, kind frameKind, body []byte) error {
	_, err := p.Write(appendFrame(nil, kind, body))
	if err != nil {
		p.abort(codeFailed)
	}
	return err
}

// awaitFrame gives the peer greetingTimeout to send a frame of one kind. If it fails, it aborts p.
func awaitFrame(ctx context.Context, p path, want frameKind) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { p.abort(codeFailed) })
	kind, body, err := p.nextFrame()
	if !stop() {
		return nil, fmt.Errorf("the peer said nothing: %w", context.Cause(ctx))
	}
	if err == nil && kind != want {
		err = errMalformed
	}
	if err != nil {
		p.abort(codeFailed)
	}
	return body, err
}

type frameReader struct{ *bufio.Reader }

func newFrameReader(r io.Reader) frameReader { return frameReader{bufio.NewReaderSize(r, readBuffer)} }

// next returns a frame, whose body is valid until the next call.
func (r frameReader) next() (frameKind, []byte, error) {
	header, err := binary.ReadUvarint(r)
	if err != nil {
		return 0, nil, err
	}
	kind := frameKind(header & (1<<kindBits - 1))
	size := header >> kindBits
	if size > wire.MaxMessage || size > wire.MaxDatagram && kind != frameReliable {
		return 0, nil, errMalformed
	}
	if size > readBuffer {
		body := make([]byte, size)
		_, err := io.ReadFull(r, body)
		return kind, body, err
	}
	body, err := r.Peek(int(size))
	_, _ = r.Discard(len(body))
	return kind, body, err
}
