// Package quality estimates how a game feels to its player from what the network does to it.
//
// It holds the Game Rating Factor of Denieffe, Carrig, Marshall and Picovici ("A Game Assessment Metric
// for the Online Gamer"), and the two older scores that they compare it with. The paper gives no formula
// for its impairments, so those of the E-model (ITU-T G.107) stand in. The default constants are
// assumptions: Fit replaces them with ones learned from ratings.
package quality

import "math"

const (
	// unimpairedGRF is the paper's GRF_MAX; only experience lifts a rating above it.
	unimpairedGRF = 90
	highestGRF    = 100
)

// Terms are the parts of the paper's equation 4, in rating points.
type Terms struct {
	// Client is IGCD.
	Client float64 `json:"client"`
	// Delay, Jitter, Loss and Late add up to IN.
	Delay  float64 `json:"delay"`
	Jitter float64 `json:"jitter"`
	Loss   float64 `json:"loss"`
	Late   float64 `json:"late"`
	// Server is IGS.
	Server float64 `json:"server"`
	// Experience is A, the only term that raises the rating.
	Experience float64 `json:"experience"`
}

// GRF returns the Game Rating Factor, from 0 to 100.
func (t Terms) GRF() float64 {
	return min(max(unimpairedGRF-t.Client-t.Delay-t.Jitter-t.Loss-t.Late-t.Server+t.Experience, 0), highestGRF)
}

// Terms returns what each of the conditions costs a player of this kind of game.
func (w Weights) Terms(c Conditions) Terms {
	delay := w.delayCost(milliseconds(c.Delay))
	// A game hides jitter by holding messages back, so jitter costs what that much more delay would.
	buffered := w.delayCost(milliseconds(c.Delay) + w.Jitter*milliseconds(c.Jitter))
	t := Terms{
		Client:     w.Client * c.Client,
		Delay:      delay,
		Jitter:     buffered - delay,
		Loss:       w.Loss*lossImpairment(c, w.LossRobustness) + breakdown(c.Loss),
		Server:     w.Server * c.Server,
		Experience: w.Experience * c.Experience,
	}
	// The late share of the game is rated 0, and the rest as the other conditions allow.
	t.Late = c.Late * t.GRF()
	return t
}

// delayCost is the rating points that a one-way delay in milliseconds takes.
func (w Weights) delayCost(delay float64) float64 {
	points := delayImpairment(delay / w.DelayThreshold)
	if w.Curve == GModel {
		points = gModelImpairment(delay - w.DelayThreshold)
	}
	return w.Delay*points + breakdown(delay/w.Unplayable)
}

// breakdown takes the whole scale as a condition goes from half of its unplayable level to all of it.
// The E-model's impairments level off short of that, because people can still talk over a very bad line.
func breakdown(share float64) float64 { return highestGRF * min(max(2*share-1, 0), 1) }

// MOS returns the mean opinion score expected under the conditions.
func (w Weights) MOS(c Conditions) float64 { return mosOf(w.Terms(c).GRF()) }

// delayImpairment is the E-model's Idd, for a delay given in multiples of the threshold.
func delayImpairment(thresholds float64) float64 {
	if thresholds <= 1 {
		return 0
	}
	// (1 + x^6)^(1/6), in a form that is quicker than math.Pow: a fit calls this millions of times.
	softened := func(x float64) float64 { cube := x * x * x; return math.Sqrt(math.Cbrt(1 + cube*cube)) }
	x := math.Log2(thresholds)
	return 25 * (softened(x) - 3*softened(x/3) + 2)
}

// lossImpairment is the E-model's Ie-eff for a codec that impairs nothing by itself.
func lossImpairment(c Conditions, robustness float64) float64 {
	percent, burst := 100*c.Loss, c.BurstRatio
	if burst == 0 {
		burst = 1
	}
	return 95 * percent / (percent/burst + robustness)
}

// mosOf maps a Game Rating Factor to a mean opinion score from 1 to 5.
// The paper's equation 5 is misprinted; this form reproduces its Table 1.
func mosOf(grf float64) float64 {
	switch {
	case grf < 0:
		return 1
	case grf > highestGRF:
		return 5
	}
	// The cubic dips just under 1 for ratings below 6.5.
	return max(1, 1+0.035*grf+7e-6*grf*(grf-60)*(100-grf))
}

// grfOf undoes mosOf for scores from 1 to 4.5, by the trigonometric solution of its cubic.
func grfOf(mos float64) float64 {
	angle := math.Atan2(15*math.Sqrt(-903522+1113960*mos-202500*mos*mos), 18566-6750*mos) / 3
	return 20.0 / 3 * (8 - math.Sqrt(226)*math.Cos(angle+math.Pi/3))
}

// satisfaction returns the band of the paper's Table 1 that a Game Rating Factor falls in.
func satisfaction(grf float64) string {
	switch {
	case grf >= 90:
		return "very satisfied"
	case grf >= 80:
		return "satisfied"
	case grf >= 70:
		return "some users dissatisfied"
	case grf >= 60:
		return "many users dissatisfied"
	case grf >= 50:
		return "nearly all users dissatisfied"
	}
	return "below every band"
}
