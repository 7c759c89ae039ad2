//go:build !race

package transport

// Scaled returns the full size of a test.
func Scaled(full, _ int) int { return full }
