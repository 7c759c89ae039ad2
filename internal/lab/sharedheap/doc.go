// Package sharedheap tunes Go's heap for a process that holds hundreds of nodes. It acts only on Linux, where
// addresses that are never written to cost no memory.
package sharedheap
