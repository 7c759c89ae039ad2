package traffic

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/stat"

	"github.com/quon/quon/internal/traffic/series"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample returns sizes in bytes and gaps in milliseconds.
func sample(p *Profile, d Direction, seed uint64, count int) (sizes, gaps []float64) {
	g := must(p.Generator(d, seed))
	for range count {
		gap, size := g.Next()
		sizes, gaps = append(sizes, float64(size)), append(gaps, gap.Seconds()*1000)
	}
	return sizes, gaps
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4g, want %.4g within %.2g", what, got, want, tolerance)
	}
}

func eachSide(visit func(name string, p *Profile, d Direction)) {
	for _, name := range Builtins() {
		p := must(Load(name))
		visit(name+"/client", p, Client)
		visit(name+"/server", p, Server)
	}
}

// The first messages of many flows follow the long-run model only if a flow starts in its steady state.
func TestFlowsFollowTheirModelFromTheFirstMessage(t *testing.T) {
	eachSide(func(name string, p *Profile, d Direction) {
		if p.Categories != nil {
			return
		}
		var sizes, gaps []float64
		for seed := range uint64(4000) {
			s, g := sample(p, d, seed, 2)
			sizes, gaps = append(sizes, s...), append(gaps, g...)
		}
		model := must(p.Model(d))
		near(t, name+" size KS", series.KS(sizes, model.SizeCDF, 0), 0, 0.03)
		near(t, name+" gap KS", series.KS(gaps, model.GapCDF, 0), 0, 0.03)
		near(t, name+" mean size", stat.Mean(sizes, nil)/model.MeanSize(), 1, 0.08)
		near(t, name+" mean gap", stat.Mean(gaps, nil)/model.MeanGap(), 1, 0.08)
	})
}

func TestAChainMixesItsCategoriesAsItsModelSays(t *testing.T) {
	p := must(parseText(`
version: 1
name: day
categories:
  - {name: quake3, time_spent_s: 1, start: 1, next: {hl2cs: 1}}
  - {name: hl2cs, time_spent_s: 3, start: 0, next: {quake3: 1}}`))
	near(t, "share of time in the first", p.TimeShare(0), 0.25, 1e-6)
	sizes, gaps := sample(p, Client, 1, 30_000)
	model := must(p.Model(Client))
	near(t, "size KS", series.KS(sizes, model.SizeCDF, 0), 0, 0.02)
	near(t, "gap KS", series.KS(gaps, model.GapCDF, 0), 0, 0.02)
}

func TestTheSeedDecidesTheFlow(t *testing.T) {
	first, _ := sample(must(Load("mmorpg")), Server, 7, 500)
	again, _ := sample(must(Load("mmorpg")), Server, 7, 500)
	other, _ := sample(must(Load("mmorpg")), Server, 8, 500)
	if !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Error("equal seeds must give equal flows, and others different ones")
	}
}

func TestGeneratorsAreSmallAndDoNotAllocate(t *testing.T) {
	if size := unsafe.Sizeof(Generator{}); size > 128 {
		t.Errorf("a generator takes %d B", size)
	}
	eachSide(func(name string, p *Profile, d Direction) {
		g := must(p.Generator(d, 1))
		if allocations := testing.AllocsPerRun(1, func() {
			for range 5000 {
				g.Next()
			}
		}); allocations > 0 {
			t.Errorf("%s allocates", name)
		}
	})
}

func BenchmarkNext(b *testing.B) {
	eachSide(func(name string, p *Profile, d Direction) {
		b.Run(name, func(b *testing.B) {
			g := must(p.Generator(d, 1))
			b.ReportAllocs()
			for b.Loop() {
				g.Next()
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds()/1e6, "Mpackets/s")
		})
	})
}
