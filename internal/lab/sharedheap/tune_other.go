//go:build !linux

package sharedheap

// Tune does nothing on this system.
func Tune(int) (stop func()) { return func() {} }
