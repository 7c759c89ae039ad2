//go:build !nolab

package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/quon/quon/internal/lab/experiment"
	"github.com/quon/quon/internal/lab/sim"
)

func newSimCommand() *cobra.Command {
	var flags experimentFlags
	cmd := &cobra.Command{
		Use:   "sim [SCENARIO]",
		Short: "Run a scenario in deterministic virtual time",
		Long: "Run a scenario in virtual time, with the real protocol and a model of QUIC's costs.\n" +
			"The same seed gives the same result. A sweep uses every core.\n\n" + scenarioHelp(),
		Example: "  quon sim crash\n  quon sim paper --duration 5m --sweep mobility.group_size=1,10,40 --sweep seed=1..3 --out results",
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := flags.plan(args)
			if err != nil {
				return err
			}
			return flags.execute(cmd, plan, sim.New, runtime.GOMAXPROCS(0), experiment.Options{})
		},
	}
	flags.register(cmd)
	return cmd
}
