package quality

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

const ms = time.Millisecond

func assumed(t testing.TB, category string) Weights {
	t.Helper()
	w, err := Assumed(category)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func wantNear(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 0.01) {
		t.Errorf("%s is %.4f, want %.2f", what, got, want)
	}
}

func TestTable1OfThePaper(t *testing.T) {
	for _, want := range []Opinion{
		{90, 4.34, "very satisfied"},
		{80, 4.03, "satisfied"},
		{70, 3.60, "some users dissatisfied"},
		{60, 3.10, "many users dissatisfied"},
		{50, 2.58, "nearly all users dissatisfied"},
	} {
		got := OpinionOf(want.GRF)
		wantNear(t, want.Satisfaction, got.MOS, want.MOS)
		if got.Satisfaction != want.Satisfaction || satisfaction(want.GRF-0.1) == want.Satisfaction {
			t.Errorf("the band %q does not start at %v", want.Satisfaction, want.GRF)
		}
	}
}

func TestMOSStaysOnItsScale(t *testing.T) {
	for grf, want := range map[float64]float64{-5: 1, 0: 1, 3: 1, 100: 4.5, 101: 5} {
		wantNear(t, "MOS", mosOf(grf), want)
	}
}

func TestImpairmentsAreTheEModels(t *testing.T) {
	w := assumed(t, Generic)
	wantNear(t, "Idd at 100 ms", w.Terms(Conditions{Delay: 100 * ms}).Delay, 0)
	wantNear(t, "Idd at 200 ms", w.Terms(Conditions{Delay: 200 * ms}).Delay, 3.04)
	wantNear(t, "Idd at 400 ms", w.Terms(Conditions{Delay: 400 * ms}).Delay, 24.07)
	wantNear(t, "random loss", w.Terms(Conditions{Loss: 0.05}).Loss, 95*5/(5+20.0))
	wantNear(t, "bursty loss", w.Terms(Conditions{Loss: 0.05, BurstRatio: 2}).Loss, 95*5/(2.5+20))
	everything := Conditions{Delay: 200 * ms, Jitter: 100 * ms, Loss: 0.05, Client: 4, Server: 2, Experience: 7}
	wantNear(t, "GRF", w.Terms(everything).GRF(), 90-4-(24.07+19)-2+7)
}

func TestShooterScores(t *testing.T) {
	wantNear(t, "the G-model of a perfect network", gModelMOS(Conditions{}), 4.37)
	wantNear(t, "the G-model at 100 ms ping", gModelMOS(Conditions{Delay: 50 * ms, Jitter: 5 * ms}), 2.92)
	wantNear(t, "the G-model's floor", gModelMOS(Conditions{Delay: time.Second}), 1)
	wantNear(t, "OPScore", opScoreImpairment(Conditions{Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.1}, 2), 66)
}

func TestWorseNetworkNeverScoresBetter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, category := range Categories() {
		w := assumed(t, category)
		for range 500 {
			c, more := randomConditions(rng), randomConditions(rng)
			worse := c
			worse.Delay, worse.Jitter, worse.Loss = c.Delay+more.Delay, c.Jitter+more.Jitter, c.Loss+more.Loss
			if w.MOS(worse) > w.MOS(c) || gModelMOS(worse) > gModelMOS(c) {
				t.Fatalf("%s: %+v scores above %+v", category, worse, c)
			}
		}
	}
}

func TestDelayHurtsMoreFromTradingToPvP(t *testing.T) {
	before := 5.0
	for _, category := range []string{"trading", "questing", "dungeons", "raiding", "pvp"} {
		mos := assumed(t, category).MOS(Conditions{Delay: 500 * ms})
		if mos >= before {
			t.Errorf("%s scores %.2f, and the category before it %.2f", category, mos, before)
		}
		before = mos
	}
}

func TestAnUnplayableNetworkScoresOne(t *testing.T) {
	for _, category := range Categories() {
		for _, c := range []Conditions{{Delay: 4 * time.Second}, {Jitter: 2 * time.Second}, {Loss: 1}, {Late: 1}} {
			c.Experience = maxExperience
			wantNear(t, fmt.Sprintf("%s at %+v", category, c), assumed(t, category).MOS(c), 1)
		}
	}
}

func TestLateMessagesTakeTheirShareOfTheRating(t *testing.T) {
	wantNear(t, "GRF", assumed(t, Generic).Terms(Conditions{Loss: 0.05, Late: 0.25}).GRF(), 0.75*(90-19))
}

func TestShootersFollowTheGModel(t *testing.T) {
	for delay := time.Duration(0); delay < 2*time.Second; delay += 5 * ms {
		for _, jitter := range []time.Duration{0, 5 * ms, 40 * ms} {
			c := Conditions{Delay: delay, Jitter: jitter}
			if got, want := assumed(t, Shooter).MOS(c), gModelMOS(c); !(math.Abs(got-want) <= 0.035) {
				t.Fatalf("%+v scores %.3f, and by the G-model %.3f", c, got, want)
			}
		}
	}
}
