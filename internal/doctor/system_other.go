//go:build !linux

package doctor

func arpLimit() int           { return 0 }
func fileLimit() uint64       { return 0 }
func clockSynchronized() bool { return true }
