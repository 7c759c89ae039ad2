package sharedheap

import (
	"runtime"
	"syscall"
)

// adviseHugePages marks the addresses that the heap will grow into. Each node's state is cold whenever it runs, so in
// small pages a fifth of the CPU time goes to translating addresses. The runtime has no setting for huge ones, and
// most distributions give them only on request. The mark outlives the blocks that it was set through.
func adviseHugePages(bytes int) {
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
