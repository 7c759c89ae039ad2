package sharedheap

import (
	"bytes"
	"os"
	"runtime"
	"runtime/metrics"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// It has to come first: a heap that was tuned before is cleared when it is used again.
func TestTheHeapIsPreparedButNotTouched(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	const prepared = pacedFrom * perNode
	defer Tune(pacedFrom)()

	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil || usage.Maxrss<<10 > prepared/4 {
		t.Errorf("preparing %d B took %d B of memory (%v)", prepared, usage.Maxrss<<10, err)
	}
	if marked := metric("/gc/scan/heap:bytes"); marked < prepared-block {
		t.Errorf("the runtime counts %d B of marking for %d B of slabs", marked, prepared)
	}
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		t.Skip("this kernel has no huge pages")
	}
	if mappings, err := os.ReadFile("/proc/self/smaps"); !bytes.Contains(mappings, []byte(" hg")) {
		t.Errorf("no mapping has the flag that asks for huge pages (%v)", err)
	}
}

func TestSlabsDoNotPutOffCollection(t *testing.T) {
	const live, credit = 32 << 20, 256 << 20
	before := metric("/gc/gogc:percent")
	synctest.Test(t, func(t *testing.T) {
		defer paceCollector(credit)()
		held := make([]byte, live)
		runtime.GC()
		time.Sleep(adjustEvery)
		synctest.Wait()
		if growth := metric("/gc/heap/goal:bytes") - metric("/gc/heap/live:bytes"); growth < live/2 || growth > live {
			t.Errorf("a heap of %d B may grow by %d B", live, growth)
		}
		runtime.KeepAlive(held)
	})
	if after := metric("/gc/gogc:percent"); after != before {
		t.Errorf("GOGC was %d, and is left at %d", before, after)
	}
}

func TestTheUsersOwnSettingsAreLeftAlone(t *testing.T) {
	for name, value := range map[string]string{"GOGC": "200", "GOMEMLIMIT": "2GiB"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			defer Tune(pacedFrom)()
			if marked := metric("/gc/scan/heap:bytes"); marked > block {
				t.Errorf("the heap has %d B to mark", marked)
			}
		})
	}
}
