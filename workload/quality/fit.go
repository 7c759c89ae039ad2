package quality

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
)

// minRatings is the fewest ratings on one scale that leave each half more ratings than there are weights.
const minRatings = 20

// Rating is one opinion, or the mean of several, on a five-point scale.
type Rating struct {
	Conditions
	Score float64
}

// Ratings holds opinions on the paper's two scales. Either may be empty.
type Ratings struct {
	// Quality runs from 1 (bad) to 5 (excellent).
	Quality []Rating
	// Effort runs from 1 (not possible to play) to 5 (no effort required).
	Effort []Rating
	// Ignored lists the titles of the columns that ReadRatings had no use for.
	Ignored []string
	// Notes name the lines that were skipped.
	Notes []string
}

// ScaleFit is the outcome of fitting one scale.
type ScaleFit struct {
	Weights Weights `json:"weights"`
	// Unfitted names the weights that stay assumed, because their condition never varied.
	Unfitted []string `json:"unfitted"`
	Fitted   int      `json:"fitted_ratings"`
	HeldOut  int      `json:"held_out_ratings"`
	// Pearson is r between scores and predictions on the held-out half; nil if either is constant there.
	Pearson *float64 `json:"pearson_r"`
	// AssumedPearson is the same for the weights that the fit began with.
	AssumedPearson *float64 `json:"assumed_pearson_r"`
	// RMSE is the root mean squared error on the held-out half, in points of the scale.
	RMSE float64 `json:"rmse"`
}

// Fit learns weights for each rated scale from a random half of its ratings, and tests them on the other.
func Fit(r Ratings, assumed Weights, seed uint64) (Calibration, error) {
	var c Calibration
	var err error
	if len(r.Quality)+len(r.Effort) == 0 {
		return c, errors.New("there are no ratings")
	}
	if c.Quality, err = fitScale(r.Quality, assumed, seed); err != nil {
		return c, fmt.Errorf("game quality: %w", err)
	}
	if c.Effort, err = fitScale(r.Effort, assumed, seed); err != nil {
		return c, fmt.Errorf("playing effort: %w", err)
	}
	return c, nil
}

func fitScale(ratings []Rating, assumed Weights, seed uint64) (*ScaleFit, error) {
	if len(ratings) == 0 {
		return nil, nil
	}
	if len(ratings) < minRatings {
		return nil, fmt.Errorf("%d ratings are too few to fit on one half and test on the other; give at least %d", len(ratings), minRatings)
	}
	// Files are often sorted by condition or by player, so their own halves would not be alike.
	ratings = slices.Clone(ratings)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(ratings), func(i, j int) { ratings[i], ratings[j] = ratings[j], ratings[i] })
	training, heldOut := ratings[:len(ratings)/2], ratings[len(ratings)/2:]

	fit := &ScaleFit{Weights: assumed, Unfitted: []string{}, Fitted: len(training), HeldOut: len(heldOut)}
	// Where there are ratings, they decide what is playable.
	for _, r := range ratings {
		fit.Weights.Unplayable = max(fit.Weights.Unplayable, 2*milliseconds(r.Delay))
	}
	var free []weight
	for _, f := range fit.Weights.fields() {
		if slices.ContainsFunc(training, func(r Rating) bool { return f.condition(r.Conditions) != f.condition(training[0].Conditions) }) {
			free = append(free, f)
		} else {
			fit.Unfitted = append(fit.Unfitted, f.name)
		}
	}
	if len(free) == 0 {
		return nil, errors.New("the ratings were all given under the same conditions, so they reveal no weight")
	}
	minimize(free, func() float64 { return squaredError(fit.Weights, training) }, len(training))
	fit.Pearson, fit.AssumedPearson = pearson(fit.Weights, heldOut), pearson(assumed, heldOut)
	fit.RMSE = math.Sqrt(squaredError(fit.Weights, heldOut))
	return fit, nil
}

// minimize leaves the free weights where meanError is least. It searches over the logarithm of each
// weight's ratio to its assumption, which keeps weights positive and puts them all on one scale.
func minimize(free []weight, meanError func() float64, ratings int) {
	// pull draws a weight that the ratings say little about toward its assumption.
	const pull = 0.05
	assumed := make([]float64, len(free))
	for i, f := range free {
		assumed[i] = *f.value
	}
	cost := func(x []float64) float64 {
		distance := 0.0
		for i, f := range free {
			*f.value = min(max(assumed[i]*math.Exp(x[i]), f.low), f.high)
			distance += x[i] * x[i]
		}
		return meanError() + pull*distance/float64(ratings)
	}
	problem := optimize.Problem{Func: cost, Grad: func(grad, x []float64) { fd.Gradient(grad, cost, x, nil) }}
	best := make([]float64, len(free))
	// A threshold above every rated delay has no slope to follow, and one far below them little, so start from several.
	for _, shift := range []float64{0, -1.5, -3, 3} {
		start := make([]float64, len(free))
		start[0] = shift
		// A line search that can go no further reports an error, along with the best point so far.
		found, _ := optimize.Minimize(problem, start, &optimize.Settings{MajorIterations: 100, GradientThreshold: 1e-5}, &optimize.BFGS{})
		if found != nil && found.F < cost(best) {
			best = found.X
		}
	}
	cost(best)
}

func squaredError(w Weights, ratings []Rating) float64 {
	sum := 0.0
	for _, r := range ratings {
		miss := w.MOS(r.Conditions) - r.Score
		sum += miss * miss
	}
	return sum / float64(len(ratings))
}

func pearson(w Weights, ratings []Rating) *float64 {
	predicted, given := make([]float64, len(ratings)), make([]float64, len(ratings))
	for i, r := range ratings {
		predicted[i], given[i] = w.MOS(r.Conditions), r.Score
	}
	if slices.Min(predicted) == slices.Max(predicted) || slices.Min(given) == slices.Max(given) {
		return nil
	}
	return new(stat.Correlation(predicted, given, nil))
}
