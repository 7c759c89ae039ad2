package quality

import (
	"slices"
	"strings"
	"testing"

	"github.com/quon/quon/internal/table"
)

func parseRatings(text string) (Ratings, error) {
	t, err := table.Parse("ratings.csv", strings.NewReader(text))
	if err != nil {
		return Ratings{}, err
	}
	return ratingsFrom(t)
}

func TestRatingsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	first, second := Conditions{Delay: 50 * ms, Jitter: 2500 * ms / 1000, Loss: 0.005, Experience: 3}, Conditions{Delay: 125 * ms}
	for _, text := range []string{
		"who,rtt_ms,jitter_ms,loss_percent,experience,quality,effort\na,100,2.5,0.5,3,4,5\nb,250,0,0,0,2.5,\n",
		"\ufeffOur study\r\n\r\nwho;Ping (ms);Jitter (ms);Packet loss (%);Experience;Game quality;Playing effort\r\na;100;2,5;0,5;3;4;5\r\n\r\nb;250;0;0;0;2,5;\r\n",
		"MOS_GPE\tMOS_GQE\tone_way_delay_s\tjitter_us\tloss_share\texperience\twho\n5\t4\t0.05\t2500\t0.005\t3\ta\nNA\t2.5\t0.125\t0\t0\t0\tb\n",
	} {
		got, err := parseRatings(text)
		if err != nil || !slices.Equal(got.Quality, []Rating{{first, 4}, {second, 2.5}}) ||
			!slices.Equal(got.Effort, []Rating{{first, 5}}) || !slices.Equal(got.Ignored, []string{"who"}) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestAmbiguousOrBadRatingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"rtt,quality\n100,4\n":                                      "no unit",
		"latency_ms,quality\n100,4\n":                               "round trip or one way",
		"loss,quality\n0.5,4\n":                                     "loss_percent or loss_share",
		"loss_share,quality\n0.5,4\n5,3\n":                          "ratings.csv:3: loss",
		"rtt_ms,quality\n100,4\n-5,3\n":                             "ratings.csv:3: one-way delay",
		"rtt_ms,quality\n100,4\n100,7\n":                            "ratings.csv:3: quality is 7",
		"rtt_ms,stars\n100,4\n":                                     "quality or effort",
		"100,4\n200,3\n":                                            "header row",
		"rtt_ms,quality\n" + strings.Repeat("10,4\n", maxRatings+1): "limit of 10000",
	} {
		if _, err := parseRatings(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v; want an error with %q", text, err, want)
		}
	}
}

func FuzzRatings(f *testing.F) {
	f.Add("rtt_ms,jitter_ms,loss_percent,igs,quality,effort\n100,2.5,0.5,3,4,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := parseRatings(text)
		for _, r := range slices.Concat(got.Quality, got.Effort) {
			if err == nil && (r.Validate() != nil || r.Score < 1 || r.Score > 5) {
				t.Errorf("accepted %+v", r)
			}
		}
	})
}
