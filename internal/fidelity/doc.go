// Package fidelity has only tests: that what a bot's neighbour receives across real QUIC is what the bot's
// traffic profile says.
package fidelity
