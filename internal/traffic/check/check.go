// Package check compares traffic that was received with the profile that should explain it.
package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/quon/quon/internal/traffic/series"
	"github.com/quon/quon/internal/traffic/trace"
	"github.com/quon/quon/workload/traffic"
)

const (
	// maxLag is the span of Branch and Armitage's plots: about five seconds of a shooter.
	maxLag = 250
	// maxPackets bounds what is held in memory. More would not change the picture.
	maxPackets = 1_000_000
	// modelPackets is the length of the generated flow that gives the model's autocorrelation.
	modelPackets = 500_000
)

// Options says what to compare.
type Options struct {
	Trace     trace.Options // its Direction is the side of the profile
	Profile   *traffic.Profile
	Tolerance time.Duration // the error of the sender's timers
}

// Report is the outcome of a comparison.
type Report struct {
	File      string            `json:"file"`
	Profile   string            `json:"profile"`
	Direction traffic.Direction `json:"direction"`
	Flows     int               `json:"flows"`
	Packets   int               `json:"packets"`
	Size      Comparison        `json:"size_bytes"`
	Gap       Comparison        `json:"gap_ms"`
	Tolerance float64           `json:"gap_tolerance_ms"`
	Received  Memory            `json:"autocorrelation"`
	Model     Memory            `json:"model_autocorrelation"`
	Notes     []string          `json:"notes,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`
}

// Comparison sets the sizes or the gaps beside the model's.
type Comparison struct {
	KS        float64 `json:"ks"`       // allowing gaps the tolerance
	ExactKS   float64 `json:"exact_ks"` // allowing nothing
	Mean      float64 `json:"mean"`
	ModelMean float64 `json:"model_mean"`

	sorted []float64
	cdf    func(float64) float64
}

// Memory is how the size of a packet depends on earlier ones in its flow.
type Memory struct {
	Lag1  float64 `json:"lag1"`
	Decay float64 `json:"decay_packets"` // of the nearest exponential

	byLag []float64
}

// File compares a capture or text trace with a profile.
func File(ctx context.Context, path string, options Options) (*Report, error) {
	direction := options.Trace.Direction
	model, err := options.Profile.Model(direction)
	if err != nil {
		return nil, err
	}
	if options.Tolerance < 0 {
		return nil, fmt.Errorf("the tolerance cannot be negative, as %v is", options.Tolerance)
	}
	source, err := trace.Open(path)
	if err != nil {
		return nil, err
	}
	t, err := source.Survey(ctx, options.Trace)
	if err != nil {
		return nil, err
	}
	r := &Report{
		File: filepath.Base(path), Profile: options.Profile.Name, Direction: direction,
		Tolerance: options.Tolerance.Seconds() * 1000, Notes: t.Notes, Warnings: t.Warnings,
	}
	flows, gaps, err := r.collect(ctx, t)
	if err != nil {
		return nil, err
	}
	if len(gaps) == 0 {
		return nil, fmt.Errorf("%s has no %s flow of two packets or more; try the other --direction", path, direction)
	}
	r.Size = compare(slices.Concat(flows...), model.SizeCDF, model.MeanSize(), 0)
	r.Gap = compare(gaps, model.GapCDF, model.MeanGap(), r.Tolerance)
	r.Received = memoryOf(flows...)

	generator, err := options.Profile.Generator(direction, 1)
	if err != nil {
		return nil, err
	}
	generated := make([]float64, modelPackets)
	for i := range generated {
		_, size := generator.Next()
		generated[i] = float64(size)
	}
	r.Model = memoryOf(generated)
	return r, nil
}

// collect returns the sizes of each flow in the report's direction, and the gaps of all.
func (r *Report) collect(ctx context.Context, t *trace.Trace) (flows [][]float64, gaps []float64, err error) {
	index, leftOut := map[*trace.Flow]int{}, 0
	err = t.Each(ctx, func(p trace.Packet) {
		if p.Flow.Direction != r.Direction {
			return
		}
		if r.Packets == maxPackets {
			leftOut++
			return
		}
		if r.Packets++; p.First {
			index[p.Flow], flows = len(flows), append(flows, nil)
		} else {
			gaps = append(gaps, p.Gap)
		}
		i := index[p.Flow]
		flows[i] = append(flows[i], float64(p.Size))
	})
	if r.Flows = len(flows); leftOut > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the first %d packets are compared, and %d more left out", maxPackets, leftOut))
	}
	return flows, gaps, err
}

func compare(sample []float64, cdf func(float64) float64, modelMean, tolerance float64) Comparison {
	slices.Sort(sample)
	return Comparison{
		KS: series.KS(sample, cdf, tolerance), ExactKS: series.KS(sample, cdf, 0),
		Mean: stat.Mean(sample, nil), ModelMean: modelMean,
		sorted: sample, cdf: cdf,
	}
}

func memoryOf(flows ...[]float64) Memory {
	byLag := series.Autocorrelation(maxLag, flows...)
	return Memory{byLag[1], series.FitExponential(byLag), byLag}
}

// WorstKS returns the larger of the two distances.
func (r *Report) WorstKS() float64 { return max(r.Size.KS, r.Gap.KS) }
