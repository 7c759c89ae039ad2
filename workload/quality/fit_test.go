package quality

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func randomConditions(rng *rand.Rand) Conditions {
	return Conditions{
		Delay:      time.Duration(rng.IntN(150)) * ms,
		Jitter:     time.Duration(rng.IntN(20)) * ms,
		Loss:       0.05 * rng.Float64(),
		Experience: float64(rng.IntN(11)),
	}
}

// syntheticRatings come from known weights, with normal noise.
func syntheticRatings(truth Weights, count int, noise float64) (ratings []Rating) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range count {
		c := randomConditions(rng)
		ratings = append(ratings, Rating{c, truth.MOS(c) + noise*rng.NormFloat64()})
	}
	return ratings
}

func TestFitRecoversTheWeightsBehindEachScale(t *testing.T) {
	start := assumed(t, "trading") // its threshold is above every rated delay
	quality, effort := start, start
	quality.DelayThreshold, quality.Jitter, quality.Delay, quality.Experience = 25, 3, 0.8, 0.5
	effort.DelayThreshold, effort.Loss = 60, 2
	got, err := Fit(Ratings{Quality: syntheticRatings(quality, 400, 0.05), Effort: syntheticRatings(effort, 200, 0.05)}, start, 1)
	if err != nil {
		t.Fatal(err)
	}
	for truth, fit := range map[Weights]*ScaleFit{quality: got.Quality, effort: got.Effort} {
		if *fit.Pearson < 0.98 || *fit.AssumedPearson >= *fit.Pearson || fit.RMSE > 0.07 || fit.Fitted != fit.HeldOut ||
			math.Abs(fit.Weights.DelayThreshold/truth.DelayThreshold-1) > 0.2 || !slices.Equal(fit.Unfitted, []string{"client", "server"}) {
			t.Errorf("from %+v came %+v, r = %.3f", truth, fit, *fit.Pearson)
		}
	}
}

func TestFitFindsNothingInRandomRatings(t *testing.T) {
	w, rng := assumed(t, Generic), rand.New(rand.NewPCG(3, 3))
	ratings := syntheticRatings(w, 400, 0)
	for i := range ratings {
		ratings[i].Score = float64(1 + rng.IntN(5))
	}
	got, err := Fit(Ratings{Quality: ratings}, w, 1)
	if err != nil || got.Effort != nil || math.Abs(*got.Quality.Pearson) > 0.2 {
		t.Errorf("got %+v, %v", got.Quality, err)
	}
}

func TestFitSaysWhenRatingsCannotTell(t *testing.T) {
	w := assumed(t, Generic)
	for want, ratings := range map[string][]Rating{
		"no ratings":      nil,
		"at least 20":     syntheticRatings(w, 19, 0),
		"same conditions": slices.Repeat([]Rating{{Score: 3}, {Score: 4}}, 20),
	} {
		if _, err := Fit(Ratings{Effort: ratings}, w, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
	unanimous := syntheticRatings(w, 40, 0)
	for i := range unanimous {
		unanimous[i].Score = 4
	}
	if got, err := Fit(Ratings{Quality: unanimous}, w, 1); err != nil || got.Quality.Pearson != nil {
		t.Errorf("ratings that never differ gave %+v, %v", got.Quality, err)
	}
}

func TestSavedWeightsLoadAndAreNeverReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "weights.json")
	saved := Calibration{Effort: &ScaleFit{Weights: assumed(t, "pvp"), Pearson: new(0.5)}}
	if err := saved.Save(path); err != nil {
		t.Fatal(err)
	}
	if (Calibration{}).Save(path) == nil {
		t.Error("an earlier file was replaced")
	}
	if got, err := LoadCalibration(path); err != nil || !reflect.DeepEqual(got, saved) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadWeightsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                           "neither",
		`{"qality": {}}`:               "qality",
		`{"quality": {"weights": {}}}`: "delay_threshold_ms",
		`{"quality": {"weights": {"delay_curve": "wavy", "delay_threshold_ms": 50, "loss_robustness": 10, "jitter": 2,
		"delay": 1, "loss": 1, "client": 1, "server": 1, "experience": 1}}}`: "wavy",
		strings.Repeat(" ", 70_000): "limit",
	} {
		path := filepath.Join(t.TempDir(), "weights.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadCalibration(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v; want an error with %q", text, err, want)
		}
	}
}

func FuzzCalibration(f *testing.F) {
	f.Add(`{"quality": {"weights": {"delay_threshold_ms": 50, "loss_robustness": 10, "jitter": 2,` +
		`"delay": 1, "loss": 1, "client": 1, "server": 1, "experience": 1}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseCalibration(text)
		if err != nil {
			return
		}
		scores, err := Scorer{Assumed: assumed(t, Generic), Calibration: c}.Score(Conditions{Delay: 200 * ms, Loss: 0.01})
		if err != nil || !(scores.MOS >= 1 && scores.MOS <= 5) {
			t.Errorf("got %+v, %v", scores, err)
		}
	})
}

// The scores are those of the release that wrote the file.
func TestWeightsWithNoCurveOrUnplayableDelayKeepTheirScores(t *testing.T) {
	c, err := LoadCalibration("testdata/eight-weights.json")
	if err != nil {
		t.Fatal(err)
	}
	for ping, want := range map[time.Duration][2]float64{40 * ms: {4.172, 4.241}, 160 * ms: {2.692, 3.922}, time.Second: {1.542, 3.026}} {
		conditions := Conditions{Delay: ping / 2, Loss: 0.01}
		wantNear(t, "quality", c.Quality.Weights.MOS(conditions), want[0])
		wantNear(t, "effort", c.Effort.Weights.MOS(conditions), want[1])
	}
	wantNear(t, "an unplayable delay", c.Effort.Weights.MOS(Conditions{Delay: 30 * time.Second}), 1)
}

func TestFitFollowsRatingsOfDelaysAssumedUnplayable(t *testing.T) {
	var ratings []Rating
	for i := range 40 {
		ratings = append(ratings, Rating{Conditions{Delay: time.Duration(i%4) * time.Second}, 4.3 - 0.1*float64(i%4)})
	}
	got, err := Fit(Ratings{Quality: ratings}, assumed(t, Generic), 1)
	if err != nil || got.Quality.RMSE > 0.1 {
		t.Errorf("got %+v, %v", got.Quality, err)
	}
}
