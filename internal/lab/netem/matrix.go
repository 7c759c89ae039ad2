package netem

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/quon/quon/internal/table"
)

// matrix spreads hosts over the sites of a table of measured round trips.
type matrix struct {
	sites       []int           // host i is at sites[i % len(sites)]
	oneWay      []time.Duration // by pair
	description string
}

func (m *matrix) OneWay(from, to int) time.Duration {
	n := len(m.sites)
	return m.oneWay[pair(m.sites[from%n], m.sites[to%n])]
}

// pair numbers the cells of a lower triangle row by row, since both directions have one delay.
func pair(a, b int) int {
	row := max(a, b)
	return row*(row+1)/2 + min(a, b)
}

func (m *matrix) String() string { return m.description }

func readMatrix(spec string, seed uint64) (Latency, error) {
	path, unitName := cutUnit(spec)
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	return newMatrix(t, unitName, seed)
}

func cutUnit(spec string) (path, unit string) {
	if i := strings.LastIndexByte(spec, ':'); i > 0 {
		if _, err := table.ParseTimeUnit(spec[i+1:]); err == nil {
			return spec[:i], spec[i+1:]
		}
	}
	return spec, ""
}

func newMatrix(t *table.Table, unitName string, seed uint64) (Latency, error) {
	rtts, err := readCells(t)
	if err != nil {
		return nil, err
	}
	stated := cmp.Or(unitName, rtts.Unit)
	unitName = cmp.Or(stated, "ms")
	unit, err := table.ParseTimeUnit(unitName)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name(), err)
	}
	if err := checkTitles(t, rtts.Title, stated); err != nil {
		return nil, err
	}
	kind, trips := "round trips", 1.0
	if oneWayTitle.MatchString(rtts.Title) {
		kind = "one-way delays"
		trips = 2
	}
	n := len(rtts.Cells)
	m := &matrix{sites: rand.New(rand.NewPCG(seed, 0)).Perm(n), oneWay: make([]time.Duration, n*(n+1)/2)}
	measured := make([]time.Duration, 0, len(m.oneWay))
	for i := range n {
		for j := range i + 1 {
			rtt := trips * roundTrip(rtts.Cells[i][j], rtts.Cells[j][i])
			if rtt*float64(unit) > 2*float64(MaxDelay) {
				return nil, fmt.Errorf("%s: the round trip between sites %d and %d, %v %s, is over %v: if the unit is another, name it, as in %s:us",
					t.Name(), j+1, i+1, rtt, unitName, 2*MaxDelay, t.Name())
			}
			delay := time.Duration(rtt * float64(unit) / 2)
			m.oneWay[pair(i, j)] = delay
			if i != j && delay > 0 {
				measured = append(measured, delay)
			}
		}
	}
	if len(measured) == 0 {
		return nil, fmt.Errorf("%s holds no round trip between two sites", t.Name())
	}
	slices.Sort(measured)
	median := measured[len(measured)/2]
	if stated == "" && (2*median < time.Millisecond || 2*median > 2*time.Second) {
		return nil, fmt.Errorf("%[1]s: a median round trip of %[2]v suggests a unit other than ms: name it, as in %[1]s:s, %[1]s:ms or %[1]s:us",
			t.Name(), 2*median)
	}
	m.description = fmt.Sprintf("%d sites from %s, read as %s in %s, median %.1f ms one way", n, t.Name(), kind, unitName, median.Seconds()*1000)
	if unmeasured := n*(n-1)/2 - len(measured); unmeasured > 0 {
		m.fillGaps(median)
		m.description += fmt.Sprintf(", which also stands in for %d unmeasured pairs", unmeasured)
	}
	for _, note := range rtts.Notes {
		m.description += "; " + note
	}
	return m, nil
}

// roundTrip merges the two measurements of one pair. Data sets mark a failed one as blank, zero or negative.
func roundTrip(there, back float64) float64 {
	switch {
	case there > 0 && back > 0:
		return (there + back) / 2
	case there > 0:
		return there
	case back > 0:
		return back
	}
	return 0
}

func (m *matrix) fillGaps(delay time.Duration) {
	for i := range m.sites {
		for j := range i {
			m.oneWay[pair(i, j)] = cmp.Or(m.oneWay[pair(i, j)], delay)
		}
	}
}
