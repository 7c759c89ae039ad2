package hugepages

import (
	"runtime"
	"syscall"
)

// block is small because the runtime clears, and so touches, all of one that overlaps memory used before.
const block = 8 << 20

// advise marks the addresses that the heap will grow into. The runtime has no setting for that, and most
// distributions give huge pages only on request. The mark outlives the blocks that it was set through.
func advise(bytes int) {
	blocks := make([][]byte, bytes/block)
	for i := range blocks {
		blocks[i] = make([]byte, block)
		if syscall.Madvise(blocks[i], syscall.MADV_HUGEPAGE) != nil {
			break // this kernel has none
		}
	}
	runtime.KeepAlive(blocks)
	runtime.GC()
}
