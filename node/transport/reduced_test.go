//go:build race

package transport

// Scaled returns the reduced size of a test, since the race detector makes handshakes ten times slower.
func Scaled(_, reduced int) int { return reduced }
