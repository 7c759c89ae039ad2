package sharedheap

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// growthPercent stands in for GOGC. It is lower, since a slow mark counts more garbage as live.
	growthPercent = 70
	adjustEvery   = 250 * time.Millisecond

	slabSize = 128 << 10
)

// slab counts as slabSize bytes of marking, for the price of reading one nil pointer.
type slab struct {
	_ [slabSize - 8]byte
	_ *byte
}

// collectorIsSet reports whether the user has settings of their own, which the slabs would count against.
func collectorIsSet() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// paceCollector keeps marking in the background. Go has every goroutine mark 64 kB at its first allocation in a
// cycle, however small (gcOverAssistWork in the runtime). With tens of thousands of them, that forces the whole mark
// into half a second, in which no packet is on time. So they are given credit bytes of slabs to mark instead.
func paceCollector(credit int) (stop func()) {
	slabs := make([][]slab, credit/block)
	for i := range slabs {
		slabs[i] = make([]slab, block/slabSize)
	}
	runtime.GC()
	ctx, cancel := context.WithCancel(context.Background())
	var pacer sync.WaitGroup
	pacer.Go(func() {
		discountSlabs(ctx, uint64(len(slabs)*block))
		runtime.KeepAlive(slabs)
	})
	return func() { cancel(); pacer.Wait() }
}

// discountSlabs lets the heap grow between collections by growthPercent of what is live besides the slabs.
func discountSlabs(ctx context.Context, slabBytes uint64) {
	percent := 1
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for adjust := time.Tick(adjustEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-adjust:
		}
		metrics.Read(sample)
		live := sample[0].Value.Uint64()
		if want := 1 + int(growthPercent*(live-slabBytes)/live); want != percent {
			percent = want
			debug.SetGCPercent(percent)
		}
	}
}
