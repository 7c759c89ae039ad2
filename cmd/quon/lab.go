//go:build !nolab

package main

import "github.com/spf13/cobra"

// labCommands are those that a deployed mesh never runs. Their chart fonts and packet decoders double the size of the
// binary and the memory of every process, so the container image is built without them, with -tags nolab.
func labCommands() []*cobra.Command {
	return []*cobra.Command{newSimCommand(), newSwarmCommand(), newTrafficCommand(), newScoreCommand()}
}
