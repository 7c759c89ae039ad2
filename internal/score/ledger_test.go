package score

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/quon/quon/geom"
	"github.com/quon/quon/node/wire"
	"github.com/quon/quon/workload"
)

const aoi = 50

var (
	pvp     = workload.Category{Name: "pvp", Deadline: 150 * time.Millisecond}
	trading = workload.Category{Name: "trading"}
)

// game writes the journals of players who all count, a second at a time.
type game struct {
	Ledger
	now      time.Duration
	journals []*workload.Journal
	sent     workload.Number
}

// newGame has a player standing at each x.
func newGame(xs ...float64) *game {
	g := &game{}
	for _, x := range xs {
		g.journals = append(g.journals, &workload.Journal{Moves: []workload.Move{{Motion: geom.Motion{Pos: geom.Point{X: x}}}}})
	}
	g.pass(1)
	return g
}

func (g *game) pass(seconds int) {
	for range seconds {
		g.now += time.Second
		for i, j := range g.journals {
			if j != nil {
				j.To = g.now
				g.Add(wire.ID{byte(i)}, j, 0, true)
				g.journals[i] = &workload.Journal{From: g.now}
			}
		}
		g.Settle(g.now, aoi)
	}
}

// send has a player send in the middle of this second, and returns the copy that others may receive.
func (g *game) send(sender int, category workload.Category, match *workload.Match) workload.Copy {
	g.sent++
	j := g.journals[sender]
	j.Sends = append(j.Sends, workload.Send{At: g.now + time.Second/2, Number: g.sent, Category: category, Copies: 1, Match: match})
	return workload.Copy{From: wire.ID{byte(sender)}, Number: g.sent}
}

func (g *game) receive(c workload.Copy, receivers ...int) {
	for _, i := range receivers {
		g.journals[i].Copies = append(g.journals[i].Copies, c)
	}
}

func (g *game) want(t *testing.T, due, lost uint64) Delivery {
	t.Helper()
	g.pass(1 + OpenRounds)
	got := g.Totals()["pvp"]
	if got.CopiesDue != due || got.Lost != lost {
		t.Errorf("%d copies were due and %d lost; want %d and %d", got.CopiesDue, got.Lost, due, lost)
	}
	return got
}

func TestACopyOutsideTheAoIOrASecondOneMakesUpForNoLoss(t *testing.T) {
	g := newGame(0, 10, 50, 51)
	g.receive(g.send(0, pvp, nil), 1, 1, 3)
	if got := g.want(t, 2, 1); got.DeliveryRatio != 0.5 || got.Loss != 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestCopiesAreDueToThoseThatBruteForceFinds(t *testing.T) {
	const players, speed = 60, 200
	rng := rand.New(rand.NewPCG(1, 1))
	g := newGame(make([]float64, players)...)
	motions := make([]geom.Motion, players)
	for i := range motions {
		motions[i].Pos = geom.Point{X: rng.Float64(), Y: rng.Float64()}.Scale(200)
		motions[i].Vel = geom.Point{X: rng.Float64() - 0.5, Y: rng.Float64() - 0.5}.Scale(speed)
		g.journals[i].Moves = []workload.Move{{At: g.now, Motion: motions[i]}}
	}
	var due uint64
	for i := range motions {
		g.send(i, pvp, nil)
		after := time.Duration(1 + rng.Int64N(int64(time.Second)))
		g.journals[i].Sends[0].At = g.now + after
		for k := range motions {
			if k != i && motions[k].After(after).Pos.Dist(motions[i].After(after).Pos) <= aoi {
				due++
			}
		}
	}
	g.want(t, due, due)
}

func TestACopyCountsWhetherItsJournalComesBeforeTheSendersOrLongAfter(t *testing.T) {
	g := newGame(0, 10, 20)
	g.receive(workload.Copy{Number: 1}, 1)
	g.pass(1)
	slow := g.send(0, pvp, nil)
	g.pass(keptRounds - 1)
	slow.Latency = 11 * time.Second
	g.receive(slow, 2)
	if got := g.want(t, 2, 0); got.Late != 1 || got.Latency.Mean != 5.5 || got.Latency.P99 < 10.5 || got.Latency.P99 > 11.5 {
		t.Errorf("got %+v", got)
	}
}

func TestNothingIsDueToAPlayerThatLeftOrWhoseJournalHasAGap(t *testing.T) {
	g := newGame(0, 10, 20, 30)
	g.journals[1] = nil
	g.journals[2].From += time.Second / 10
	g.receive(g.send(0, pvp, nil), 3)
	g.want(t, 1, 0)
	g.receive(g.send(0, pvp, nil), 3)
	g.want(t, 3, 1)
	if g.pass(keptRounds); len(g.byID) != 3 || len(g.players[0].track) != 1 {
		t.Errorf("%d players are held, the first with %d moves", len(g.byID), len(g.players[0].track))
	}
}

func TestAHostOwesItsMembersAndOneMoreForEachEmptySeat(t *testing.T) {
	g := newGame(0, 10, 20, 30, 40, 60)
	g.receive(g.send(0, pvp, &workload.Match{Seats: 3, Members: [][32]byte{{4}, {5}}}), 4, 5)
	g.want(t, 2, 1)
}

func TestTotalsKeepAllAndRecentOnlyTenRounds(t *testing.T) {
	g := newGame(0, 10)
	for range 3 * keptRounds {
		g.receive(g.send(0, pvp, nil), 1)
		g.pass(1)
	}
	if got := g.Recent()["pvp"]; got.CopiesDue != recentRounds || !slices.Equal(g.PlayerScores(), []Figure{got.MOS}) {
		t.Errorf("lately %+v, and the players score %v", got, g.PlayerScores())
	}
	g.want(t, 3*keptRounds, 0)
}

func TestAPlayerHasOneScoreHoweverManyCategoriesItHears(t *testing.T) {
	g := newGame(0, 10, 100, 110)
	for range 3 {
		g.receive(g.send(0, pvp, nil), 1)
	}
	g.send(0, trading, nil)
	g.send(2, pvp, nil)
	g.want(t, 4, 1)
	const perfect = 4.339
	if got := g.PlayerScores(); len(got) != 2 || got[0] < (3*perfect+1)/4-0.001 || got[0] > (3*perfect+1)/4+0.001 || got[1] != 1 {
		t.Errorf("the scores are %v", got)
	}
}

func TestALoneSenderHasNoDeliveryAndNoScore(t *testing.T) {
	g := newGame(0)
	g.send(0, pvp, nil)
	if got := g.want(t, 0, 0); got.DeliveryRatio.Known() || got.MOS.Known() || got.Latency.P50.Known() {
		t.Errorf("got %+v", got)
	}
}

func TestInventedCategoriesAreBounded(t *testing.T) {
	g := newGame(0)
	for i := range 2 * maxCategories {
		g.send(0, workload.Category{Name: strconv.Itoa(i)}, nil)
	}
	if g.pass(1 + OpenRounds); len(g.Totals()) != maxCategories {
		t.Errorf("%d categories are held", len(g.Totals()))
	}
}

func TestLatencyPercentilesAreWithinFivePercent(t *testing.T) {
	for latency := shortestLatency; latency < time.Minute; latency += latency / 100 {
		var h histogram
		h.add(latency)
		if ratio := float64(h.quantile(0.5)) / latency.Seconds(); ratio < 0.95 || ratio > 1.05 {
			t.Fatalf("%v reads %v s", latency, h.quantile(0.5))
		}
	}
}
