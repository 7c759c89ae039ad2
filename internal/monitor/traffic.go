package monitor

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/quon/quon/internal/score"
)

// uncalibrated marks a score whose weights were fitted to no ratings.
var uncalibrated = prometheus.Labels{"calibrated": "false"}

var categoryGauges = []struct {
	desc *prometheus.Desc
	read func(score.Delivery) score.Figure
}{
	{
		byCategory("delivery_ratio", "Copies of game messages received, over the bots truly in the sender's area of interest, in about ten seconds.", nil),
		func(d score.Delivery) score.Figure { return d.DeliveryRatio },
	},
	{
		byCategory("late_ratio", "Share of the copies received that came after the category's deadline, in about ten seconds.", nil),
		func(d score.Delivery) score.Figure { return d.LateShare },
	},
	{
		byCategory("category_mos", "Uncalibrated mean opinion score, from 1 to 5, of all copies of a category that were due in about ten seconds.", uncalibrated),
		func(d score.Delivery) score.Figure { return d.MOS },
	},
}

func byCategory(name, help string, labels prometheus.Labels) *prometheus.Desc {
	return prometheus.NewDesc(prefix+name, help, []string{"category"}, labels)
}

// traffic is what the metrics need of a ledger.
type traffic struct {
	categories map[string]score.Delivery
	// meanMOS and lowMOS, the tenth percentile, are over one score a bot.
	meanMOS, lowMOS score.Figure
}

func readTraffic(ledger *score.Ledger) traffic {
	t := traffic{meanMOS: score.Unknown(), lowMOS: score.Unknown()}
	if ledger == nil {
		return t
	}
	t.categories = ledger.Recent()
	if scores := ledger.PlayerScores(); len(scores) > 0 {
		slices.Sort(scores)
		var all score.Average
		for _, score := range scores {
			all.Add(score)
		}
		t.meanMOS = all.Mean()
		t.lowMOS = scores[(len(scores)-1)/10]
	}
	return t
}
