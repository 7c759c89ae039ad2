package transport

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// refuseHardLinks makes this goroutine's links fail as they do on FAT. Its thread ends with it.
func refuseHardLinks(t *testing.T) {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the system call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LINKAT, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Skipf("this host cannot filter system calls: %v", err)
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Skipf("this host cannot filter system calls: %v", errno)
	}
}

func TestAKeyIsMadeOnAFileSystemWithNoHardLinks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "identity")
	refuseHardLinks(t)
	made, err := LoadOrCreateKey(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Link(path, path+".link"); !errors.Is(err, unix.EPERM) {
		t.Fatalf("a link gave %v, so the test proves nothing", err)
	}
	if again, err := LoadOrCreateKey(path); err != nil || !made.Equal(again) {
		t.Errorf("the key changed, or gave %v", err)
	}
}
