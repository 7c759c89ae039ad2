//go:build !nolab

package main

import (
	"bytes"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/quon/quon/internal/traffic/check"
)

func newTrafficCheckCommand() *cobra.Command {
	var (
		side      profileFlags
		reading   traceFlags
		tolerance time.Duration
		maxKS     float64
		out       string
		asJSON    bool
	)
	cmd := &cobra.Command{
		Use:   "check FILE --profile PROFILE",
		Short: "Compare a capture or text trace with a profile",
		Example: "  quon traffic check received.csv --profile wow --out check.html\n" +
			"  quon traffic check game.pcap --profile game.yaml --direction server --max-ks 0.05",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !(maxKS >= 0 && maxKS <= 1) {
				return badInput(fmt.Errorf("--max-ks must be from 0 to 1, not %v", maxKS))
			}
			profile, direction, err := side.load()
			if err != nil {
				return err
			}
			options, err := reading.options(direction)
			if err != nil {
				return err
			}
			report, err := check.File(cmd.Context(), args[0], check.Options{Trace: options, Profile: profile, Tolerance: tolerance})
			if err != nil {
				return traceError(cmd, err)
			}
			printRemarks(cmd.ErrOrStderr(), report.Notes, report.Warnings)
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), report)
			} else {
				err = printCheck(cmd.OutOrStdout(), report)
			}
			if err == nil && out != "" {
				var page bytes.Buffer
				if err = report.WriteHTML(&page); err == nil {
					err = saveNew(cmd, out, page.Bytes())
				}
			}
			if err == nil && report.WorstKS() > maxKS {
				err = fmt.Errorf("the KS distance of %.3f is above %v", report.WorstKS(), maxKS)
			}
			return err
		},
	}
	side.register(cmd)
	reading.register(cmd.Flags())
	cmd.Flags().DurationVar(&tolerance, "tolerance", time.Millisecond, "timer error allowed on each gap")
	cmd.Flags().Float64Var(&maxKS, "max-ks", 1, "exit with 1 if sizes or gaps are further than this from the model")
	cmd.Flags().StringVar(&out, "out", "", "save histograms, Q-Q and autocorrelation plots to this new HTML file")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printCheck(w io.Writer, r *check.Report) error {
	rows := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(rows, "%d %s packets against %s\n\n\tRECEIVED\tMODEL\tKS DISTANCE\n", r.Packets, r.Direction, r.Profile)
	fmt.Fprintf(rows, "mean size, B\t%.1f\t%.1f\t%.3f\n", r.Size.Mean, r.Size.ModelMean, r.Size.KS)
	fmt.Fprintf(rows, "mean gap, ms\t%.1f\t%.1f\t%.3f allowing %v ms, %.3f exactly\n", r.Gap.Mean, r.Gap.ModelMean, r.Gap.KS, r.Tolerance, r.Gap.ExactKS)
	fmt.Fprintf(rows, "lag-1 autocorrelation\t%.3f\t%.3f\n", r.Received.Lag1, r.Model.Lag1)
	fmt.Fprintf(rows, "its decay, packets\t%.1f\t%.1f\n", r.Received.Decay, r.Model.Decay)
	return rows.Flush()
}
