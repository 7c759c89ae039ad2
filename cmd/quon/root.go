package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/quon/quon/internal/build"
)

// newRootCommand builds the command tree. It calls started once the command line is understood.
func newRootCommand(started func()) *cobra.Command {
	root := &cobra.Command{
		Use:   "quon",
		Short: "A serverless overlay for shared virtual worlds",
		Long: "QuON links each player directly to the players near it, over QUIC, with no server.\n\n" +
			"Every flag also reads from the environment: --mesh-key from QUON_MESH_KEY, and so on.",
		Example:       "  quon swarm\n  quon node --listen 127.0.0.1:4001",
		Version:       build.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(readEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			started()
			return nil
		},
	}
	// Subcommands, one a line.
	addLabCommands(root)
	root.AddCommand(newNodeCommand())
	root.AddCommand(newObserveCommand())
	root.AddCommand(newHealthCommand())
	root.AddCommand(newDoctorCommand())
	root.AddCommand(newVersionCommand())
	return root
}

// readEnvironment sets each flag that the command line left out from QUON_<FLAG>.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "QUON_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed {
			if setErr := flags.Set(f.Name, value); setErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, setErr))
			}
		}
	})
	return err
}

// printJSON writes what --json asks for.
func printJSON[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(value)
}
