//go:build !nolab

package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/quon/quon/workload/quality"
)

type scoreOptions struct {
	grf                 float64
	rtt                 time.Duration
	conditions          quality.Conditions
	opscoreJitterWeight float64
	category, weights   string
	ratings, save       string
	seed                uint64
	json                bool
}

func newScoreCommand() *cobra.Command {
	var o scoreOptions
	cmd := &cobra.Command{
		Use:   "score",
		Short: "Estimate how a game feels on a network, or fit the estimate to ratings",
		Long: "Score gives the Game Rating Factor (0 to 100) with its mean opinion score (MOS, 1 to 5), the MOS of the\n" +
			"Quake IV G-model, and OPScore's impairment. The rating's default weights are assumptions, fitted to no\n" +
			"ratings: --fit learns them from half of yours and reports Pearson's r on the other half.",
		Example: "  quon score --grf 70\n" +
			"  quon score --rtt 100ms --jitter 5ms --loss 0.01 --category pvp\n" +
			"  quon score --fit ratings.csv --save weights.json\n" +
			"  quon score --rtt 100ms --weights weights.json",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case cmd.Flags().Changed("fit"):
				return o.fit(cmd)
			case cmd.Flags().Changed("save"):
				return badInput(errors.New("--save stores fitted weights, so it needs --fit"))
			case cmd.Flags().Changed("grf"):
				return o.rate(cmd.OutOrStdout())
			}
			return o.score(cmd.OutOrStdout())
		},
	}
	f := cmd.Flags()
	f.Float64Var(&o.grf, "grf", 0, "a Game Rating Factor, from 0 to 100, to turn into a MOS")
	f.DurationVar(&o.rtt, "rtt", 0, "round-trip time (ping), such as 100ms")
	f.DurationVar(&o.conditions.Jitter, "jitter", 0, "RFC 3550 jitter, such as 5ms")
	f.Float64Var(&o.conditions.Loss, "loss", 0, "share of messages lost, from 0 to 1: 5% is 0.05")
	f.Float64Var(&o.conditions.Late, "late", 0, "share of the messages that arrive which miss their deadline, from 0 to 1")
	f.Float64Var(&o.conditions.BurstRatio, "burst-ratio", 1, "how much longer runs of losses are than at random")
	f.Float64Var(&o.conditions.Client, "client-impairment", 0, "rating points lost to the player's equipment (IGCD)")
	f.Float64Var(&o.conditions.Server, "server-impairment", 0, "rating points lost to the game's host (IGS)")
	f.Float64Var(&o.conditions.Experience, "experience", 0, "the player's experience (A), from 0 to 10")
	f.Float64Var(&o.opscoreJitterWeight, "opscore-jitter-weight", 1, "OPScore's weight of jitter, which is not published")
	f.StringVar(&o.category, "category", quality.Generic, "whose assumed weights to use: "+strings.Join(quality.Categories(), ", "))
	f.StringVar(&o.weights, "weights", "", "use the fitted weights in this `FILE`")
	f.StringVar(&o.ratings, "fit", "", "fit the weights to the ratings in this `FILE`, with columns such as rtt_ms, jitter_ms, loss_percent, quality, effort")
	f.StringVar(&o.save, "save", "", "write the fitted weights to this new `FILE`")
	f.Uint64Var(&o.seed, "seed", 1, "chooses the half of the ratings to fit")
	f.BoolVar(&o.json, "json", false, "print JSON")
	cmd.MarkFlagsOneRequired("grf", "rtt", "jitter", "loss", "late", "fit")
	for _, condition := range []string{"rtt", "jitter", "loss", "late", "burst-ratio", "client-impairment", "server-impairment", "experience", "weights"} {
		cmd.MarkFlagsMutuallyExclusive("grf", "fit", condition)
	}
	return cmd
}

func (o scoreOptions) rate(w io.Writer) error {
	if !(o.grf >= 0 && o.grf <= 100) {
		return badInput(fmt.Errorf("--grf is %v; ratings run from 0 to 100", o.grf))
	}
	opinion := quality.OpinionOf(o.grf)
	if o.json {
		return printJSON(w, opinion)
	}
	_, err := fmt.Fprintf(w, "MOS %.2f: %s\n", opinion.MOS, opinion.Satisfaction)
	return err
}

func (o scoreOptions) score(w io.Writer) (err error) {
	if o.conditions.BurstRatio == 0 {
		return badInput(errors.New("--burst-ratio must be above 0; random loss has 1"))
	}
	scorer := quality.Scorer{OPScoreJitterWeight: o.opscoreJitterWeight}
	if scorer.Assumed, err = quality.Assumed(o.category); err != nil {
		return badInput(err)
	}
	if o.weights != "" {
		if scorer.Calibration, err = quality.LoadCalibration(o.weights); err != nil {
			return badInput(err)
		}
	}
	o.conditions.Delay = o.rtt / 2
	s, err := scorer.Score(o.conditions)
	if err != nil {
		return badInput(err)
	}
	if o.json {
		return printJSON(w, s)
	}
	basis := "assumed for " + o.category + ", uncalibrated"
	caveat := " (uncalibrated)"
	if s.Calibrated {
		basis = "fitted, from " + o.weights
		caveat = ""
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Network\t%v one way, %v jitter, %.4g%% loss, %.4g%% late\n",
		o.conditions.Delay, o.conditions.Jitter, 100*o.conditions.Loss, 100*o.conditions.Late)
	fmt.Fprintf(out, "Weights\t%s\n", basis)
	fmt.Fprintf(out, "Impairments\tdelay %.1f, jitter %.1f, loss %.1f, late %.1f, client %.1f, server %.1f; experience gives back %.1f\n",
		s.Terms.Delay, s.Terms.Jitter, s.Terms.Loss, s.Terms.Late, s.Terms.Client, s.Terms.Server, s.Terms.Experience)
	fmt.Fprintf(out, "Game Rating Factor\t%.1f%s\nMOS\t%.2f: %s%s\n", s.GRF, caveat, s.MOS, s.Satisfaction, caveat)
	if s.EffortMOS != nil {
		fmt.Fprintf(out, "Playing-effort MOS\t%.2f\n", *s.EffortMOS)
	}
	fmt.Fprintf(out, "Quake IV G-model MOS\t%.2f\nOPScore impairment\t%.1f\n", s.GModelMOS, s.OPScore)
	return out.Flush()
}

func (o scoreOptions) fit(cmd *cobra.Command) error {
	assumed, err := quality.Assumed(o.category)
	if err != nil {
		return badInput(err)
	}
	ratings, err := quality.ReadRatings(o.ratings)
	if err != nil {
		return badInput(err)
	}
	if len(ratings.Ignored) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Columns not used: %.60q\n", ratings.Ignored)
	}
	for _, note := range ratings.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	fitted, err := quality.Fit(ratings, assumed, o.seed)
	if err != nil {
		return badInput(fmt.Errorf("%s: %w", o.ratings, err))
	}
	if o.save != "" {
		if err := fitted.Save(o.save); err != nil {
			return badInput(err)
		}
	}
	if o.json {
		return printJSON(cmd.OutOrStdout(), fitted)
	}
	printScaleFit(cmd.OutOrStdout(), "Game quality", fitted.Quality)
	printScaleFit(cmd.OutOrStdout(), "Playing effort", fitted.Effort)
	return nil
}

func printScaleFit(w io.Writer, scale string, fit *quality.ScaleFit) {
	if fit == nil {
		return
	}
	correlation := func(r *float64) string {
		if r == nil {
			return "undefined, as scores or predictions never differ"
		}
		return fmt.Sprintf("%.3f", *r)
	}
	fmt.Fprintf(w, "%s: fitted to %d ratings, tested on the other %d\n", scale, fit.Fitted, fit.HeldOut)
	fmt.Fprintf(w, "  Pearson's r  %s (with the assumed weights %s)\n", correlation(fit.Pearson), correlation(fit.AssumedPearson))
	fmt.Fprintf(w, "  RMS error    %.2f\n  Weights      %v\n", fit.RMSE, fit.Weights)
	if len(fit.Unfitted) > 0 {
		fmt.Fprintf(w, "  Not fitted   %s: the ratings never vary them\n", strings.Join(fit.Unfitted, ", "))
	}
}
