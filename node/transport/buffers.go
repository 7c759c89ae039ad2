package transport

import (
	"fmt"
	"sync"

	"go.uber.org/zap"
)

// SocketBuffer is the size in bytes that a node asks for each of its socket's buffers.
const SocketBuffer = 2 << 20

// BufferFix returns the command that lets a Linux host grant SocketBuffer.
func BufferFix() string {
	return fmt.Sprintf("sysctl -w net.core.rmem_max=%d net.core.wmem_max=%d", SocketBuffer, SocketBuffer)
}

// smallBuffers warns once for all the nodes of a process.
var smallBuffers bufferWarning

type bufferWarning struct{ once sync.Once }

func (w *bufferWarning) check(log *zap.Logger, granted int) {
	if granted < SocketBuffer {
		w.once.Do(func() {
			log.Warn("UDP buffers are small, so bursts may be lost; on the host, not in a container, run: "+BufferFix(),
				zap.Int("granted_bytes", granted))
		})
	}
}
