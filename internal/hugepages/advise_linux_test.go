package hugepages

import (
	"bytes"
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestTheHeapIsMarkedButNotTouched(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		t.Skip("this kernel has no huge pages")
	}
	const nodes = 200
	ForNodes(nodes)
	var usage syscall.Rusage
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err := errors.Join(err, syscall.Getrusage(syscall.RUSAGE_SELF, &usage)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(mappings, []byte(" hg")) {
		t.Error("no mapping has the flag that asks for huge pages")
	}
	if peak := usage.Maxrss << 10; peak > nodes*perNode/2 {
		t.Errorf("preparing %d B took %d B of memory", nodes*perNode, peak)
	}
}
