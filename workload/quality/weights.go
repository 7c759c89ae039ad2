package quality

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// Weights say how much one kind of game suffers from each impairment.
type Weights struct {
	// Curve says how delay beyond the threshold becomes rating points.
	Curve Curve `json:"delay_curve"`
	// Unplayable is the one-way delay in milliseconds that scores 1, whatever else holds.
	Unplayable float64 `json:"unplayable_delay_ms"`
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

// Curve is the shape of the harm that delay does.
type Curve string

// The E-model's curve is for speech. The G-model's comes from people who rated Quake IV.
const (
	EModel Curve = "e-model"
	GModel Curve = "g-model"
)

// mostPatient is the highest unplayable delay that is assumed of any game, in milliseconds.
const mostPatient = 4000

// Kinds of game that are not an action category of an MMORPG.
const (
	Generic = "generic"
	Shooter = "shooter"
)

// assumptions were fitted to no ratings. Only their order comes from the action-category paper, whose
// deadlines tighten from trading to PvP; the generic threshold is the E-model's own, for speech.
var assumptions = []struct {
	category string
	weights  Weights
}{
	{Generic, eModel(100, 1000, 20)},
	{"trading", eModel(400, mostPatient, 40)},
	{"uncategorized", eModel(400, mostPatient, 40)},
	{"questing", eModel(250, 2500, 30)},
	{"dungeons", eModel(150, 1500, 20)},
	{"raiding", eModel(100, 1000, 15)},
	{"pvp", eModel(30, 600, 10)},
	{Shooter, gModel()},
}

func eModel(threshold, unplayable, robustness float64) Weights {
	return Weights{
		Curve: EModel, DelayThreshold: threshold, Unplayable: unplayable, LossRobustness: robustness,
		Jitter: 2, Delay: 1, Loss: 1, Client: 1, Server: 1, Experience: 1,
	}
}

// gModel has the least threshold that a fit can move, and breaks down only where the G-model has reached 1.
func gModel() Weights {
	w := eModel(1, 1000, 20)
	w.Curve = GModel
	w.Jitter = 1 / gModelDelay
	return w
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
			return a.weights, nil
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

func (w Weights) validate() error {
	err := within("unplayable_delay_ms", w.Unplayable, 1, math.MaxFloat64)
	if w.Curve != EModel && w.Curve != GModel {
		err = errors.Join(err, fmt.Errorf("delay_curve is %.40q; it must be %s or %s", w.Curve, EModel, GModel))
	}
	for _, f := range w.fields() {
		err = errors.Join(err, within(f.name, *f.value, f.low, f.high))
	}
	return err
}

// String lists the weights under the names that they have in a saved file.
func (w Weights) String() string {
	pairs := []string{"delay_curve " + string(w.Curve), fmt.Sprintf("unplayable_delay_ms %.0f", w.Unplayable)}
	for _, f := range w.fields() {
		pairs = append(pairs, fmt.Sprintf("%s %.3g", f.name, *f.value))
	}
	return strings.Join(pairs, ", ")
}
