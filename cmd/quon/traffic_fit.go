//go:build !nolab

package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/quon/quon/internal/traffic/fit"
	"github.com/quon/quon/workload/traffic"
)

func newTrafficFitCommand() *cobra.Command {
	var (
		reading              traceFlags
		direction, base, out string
		asJSON               bool
	)
	cmd := &cobra.Command{
		Use:   "fit FILE",
		Short: "Turn a capture, a text trace or a log into a profile",
		Long: "Measure a pcap or pcapng capture, a text trace (time, size), a login log (start, end) or an\n" +
			"activity log (time, player, category). With --out, save a profile for --profile and --traffic.",
		Example: "  quon traffic fit game.pcap\n" +
			"  quon traffic fit game.pcap --port 27015 --out game.yaml\n" +
			"  quon traffic fit logins.csv --base game.yaml --out players.yaml",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := reading.options("")
			if err == nil && direction != "" {
				options.Direction, err = traffic.ParseDirection(direction)
			}
			if err != nil {
				return badInput(err)
			}
			result, err := fit.File(cmd.Context(), args[0], fit.Options{Trace: options, Base: base})
			if err != nil {
				return traceError(cmd, err)
			}
			printRemarks(cmd.ErrOrStderr(), result.Notes, result.Warnings)
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), result)
			} else {
				err = printFit(cmd.OutOrStdout(), result)
			}
			if err != nil || out == "" {
				return err
			}
			profile, err := result.Profile()
			if err != nil {
				return badInput(err)
			}
			return saveNew(cmd, out, profile)
		},
	}
	reading.register(cmd.Flags())
	cmd.Flags().StringVar(&direction, "direction", "", "whose messages a text trace holds, if it does not say: client (default) or server")
	cmd.Flags().StringVar(&base, "base", "", "the profile that lends its traffic to the fit of a log")
	cmd.Flags().StringVar(&out, "out", "", "save the profile to this new file")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every flow and the Markov matrices")
	return cmd
}

func printFit(w io.Writer, result *fit.Result) error {
	rows := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if result.PlayTime != nil {
		fmt.Fprintln(rows, "MINUTES\tCOUNT\tMEAN\tMEDIAN\tP90\tMAX\tAT MOST 2")
		for _, c := range append([]fit.Category{{Name: "play time", TimeSpent: result.PlayTime}}, result.Categories...) {
			d := c.TimeSpent
			fmt.Fprintf(rows, "%s\t%d\t%.2f\t%.1f\t%.1f\t%.1f\t%.0f%%\n", c.Name, d.Count, d.Mean/60, d.Median/60, d.P90/60, d.Max/60, 100*d.Brief)
		}
		return rows.Flush()
	}
	const shownFlows = 20
	fmt.Fprintln(rows, "FLOW\tNAME\tDIRECTION\tPACKETS\tSIZE, B (SD)\tGAP, MS (SD)\tLAG 1")
	for i, f := range result.Flows[:min(len(result.Flows), shownFlows)] {
		fmt.Fprintf(rows, "%d\t%.100s\t%s\t%d\t%.2f (%.1f)\t%.1f (%.1f)\t%.2f\n", i+1, printable(f.Name), cmp.Or(f.Direction, "not used"),
			f.Packets, f.Size.Mean, f.Size.SD, f.Gap.Mean, f.Gap.SD, f.Lag1)
	}
	if more := len(result.Flows) - shownFlows; more > 0 {
		fmt.Fprintf(rows, "and %d smaller flows, which --json lists\n", more)
	}
	fmt.Fprintln(rows)
	for _, d := range result.Directions {
		fmt.Fprintf(rows, "%s side: %d packets, mean size %.2f B, lag-1 autocorrelation %.2f\n", d.Direction, d.Packets, d.MeanSize, d.Lag1)
	}
	return rows.Flush()
}
