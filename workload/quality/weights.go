package quality

import (
	"errors"
	"fmt"
	"strings"
)

// Weights say how much one kind of game suffers from each impairment.
type Weights struct {
	// DelayThreshold is the one-way delay in milliseconds up to which nobody notices: the E-model's mT.
	DelayThreshold float64 `json:"delay_threshold_ms"`
	// LossRobustness is the loss in percent that does half of the harm that loss can do: the E-model's Bpl.
	LossRobustness float64 `json:"loss_robustness"`
	// Jitter is how many milliseconds of delay one millisecond of jitter is worth.
	Jitter float64 `json:"jitter"`
	// The rest multiply their terms.
	Delay      float64 `json:"delay"`
	Loss       float64 `json:"loss"`
	Client     float64 `json:"client"`
	Server     float64 `json:"server"`
	Experience float64 `json:"experience"`
}

// Kinds of game that are not an action category of an MMORPG.
const (
	Generic = "generic"
	Shooter = "shooter"
)

// assumptions were fitted to no ratings. Only their order comes from the action-category paper, whose
// deadlines tighten from trading to PvP; the generic threshold is the E-model's own, for speech.
var assumptions = []struct {
	category              string
	threshold, robustness float64
}{
	{Generic, 100, 20},
	{"trading", 400, 40},
	{"uncategorized", 400, 40},
	{"questing", 250, 30},
	{"dungeons", 150, 20},
	{"raiding", 100, 15},
	{"pvp", 60, 10},
	{Shooter, 30, 20},
}

// Categories lists the kinds of game that have assumed weights.
func Categories() []string {
	names := make([]string, len(assumptions))
	for i, a := range assumptions {
		names[i] = a.category
	}
	return names
}

// Assumed returns the uncalibrated weights of a category.
func Assumed(category string) (Weights, error) {
	for _, a := range assumptions {
		if strings.EqualFold(a.category, category) {
			return Weights{
				DelayThreshold: a.threshold, LossRobustness: a.robustness,
				Jitter: 2, Delay: 1, Loss: 1, Client: 1, Server: 1, Experience: 1,
			}, nil
		}
	}
	return Weights{}, fmt.Errorf("no category %q; choose one of %s", category, strings.Join(Categories(), ", "))
}

// weight is one field of Weights: its range, and the condition that ratings must vary to reveal it.
type weight struct {
	name      string
	value     *float64
	low, high float64
	condition func(Conditions) float64
}

func (w *Weights) fields() []weight {
	delay := func(c Conditions) float64 { return float64(c.Delay) }
	loss := func(c Conditions) float64 { return c.Loss }
	return []weight{
		{"delay_threshold_ms", &w.DelayThreshold, 1, 10000, delay},
		{"loss_robustness", &w.LossRobustness, 0.1, 1000, loss},
		{"jitter", &w.Jitter, 0, 100, func(c Conditions) float64 { return float64(c.Jitter) }},
		{"delay", &w.Delay, 0, 100, delay},
		{"loss", &w.Loss, 0, 100, loss},
		{"client", &w.Client, 0, 100, func(c Conditions) float64 { return c.Client }},
		{"server", &w.Server, 0, 100, func(c Conditions) float64 { return c.Server }},
		{"experience", &w.Experience, 0, 100, func(c Conditions) float64 { return c.Experience }},
	}
}

func (w Weights) validate() (err error) {
	for _, f := range w.fields() {
		err = errors.Join(err, within(f.name, *f.value, f.low, f.high))
	}
	return err
}

// String lists the weights under the names that they have in a saved file.
func (w Weights) String() string {
	var pairs []string
	for _, f := range w.fields() {
		pairs = append(pairs, fmt.Sprintf("%s %.3g", f.name, *f.value))
	}
	return strings.Join(pairs, ", ")
}
