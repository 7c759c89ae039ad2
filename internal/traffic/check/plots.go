package check

import (
	"image/color"
	"math"
	"sort"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/quon/quon/workload/traffic"
)

const (
	histogramBins = 50
	// shownShare is how much of each distribution the plots span: a long tail would squeeze the rest flat.
	shownShare = 0.99
)

// Blue and orange stay apart for colour-blind readers.
var (
	receivedColour = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	receivedFill   = color.RGBA{0x9c, 0xc9, 0xe6, 0xff}
	modelColour    = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	guideColour    = color.Gray{0x44}
)

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	p.Legend.Top, p.Legend.Padding = true, 2
	for _, style := range []*draw.TextStyle{
		&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle,
	} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	return p
}

func addLine(p *plot.Plot, name string, points plotter.XYs, colour color.Color, dashes ...vg.Length) *plotter.Line {
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 1.3, Dashes: dashes}}
	p.Add(line)
	p.Legend.Add(name, line)
	return line
}

func (c *Comparison) quantile(share float64) float64 {
	return c.sorted[int(share*float64(len(c.sorted)))]
}

// modelQuantile inverts the model's CDF, to a thousandth of a unit.
func (c *Comparison) modelQuantile(share float64) float64 {
	const perUnit = 1000
	low, high := 0.0, float64(traffic.MaxGapMillis)
	for high-low > 1.0/perUnit {
		if middle := (low + high) / 2; c.cdf(middle) >= share {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func (c *Comparison) histogram(unit string) *plot.Plot {
	low := math.Floor(min(c.quantile(1-shownShare), c.modelQuantile(1-shownShare))) - 1
	high := math.Ceil(max(c.quantile(shownShare), c.modelQuantile(shownShare))) + 1
	// Whole widths with edges at halves give each bar as many sizes as the next, and split no constant gap.
	width := math.Ceil((high - low) / histogramBins)
	var received, model plotter.XYs
	for edge := low - 0.5; edge <= high+width; edge += width {
		count := sort.SearchFloat64s(c.sorted, edge+width) - sort.SearchFloat64s(c.sorted, edge)
		received = append(received, plotter.XY{X: edge, Y: 100 * float64(count) / float64(len(c.sorted))})
		model = append(model, plotter.XY{X: edge, Y: 100 * (c.cdf(edge+width) - c.cdf(edge))})
	}
	p := newPlot(unit, "% of packets")
	bars := addLine(p, "received", received, receivedFill)
	bars.StepStyle, bars.FillColor = plotter.PostStep, receivedFill
	addLine(p, "model", model, modelColour).StepStyle = plotter.PostStep
	p.Y.Min, p.Y.Max = 0, p.Y.Max*1.2 // room for the legend
	return p
}

func (c *Comparison) quantilePlot(unit string) *plot.Plot {
	var points plotter.XYs
	for percent := 1.0; percent <= 100*shownShare; percent++ {
		points = append(points, plotter.XY{X: c.modelQuantile(percent / 100), Y: c.quantile(percent / 100)})
	}
	first, last := points[0], points[len(points)-1]
	low, high := min(first.X, first.Y)-1, max(last.X, last.Y)+1
	p := newPlot("model, "+unit, "received, "+unit)
	p.Legend.Left, p.Legend.XOffs = true, 8
	addLine(p, "equal", plotter.XYs{{X: low, Y: low}, {X: high, Y: high}}, modelColour)
	dots := &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: receivedColour, Radius: 2, Shape: draw.CircleGlyph{}}}
	p.Add(dots)
	p.Legend.Add("percentiles", dots)
	return p
}

func (r *Report) autocorrelationPlot(lags int) *plot.Plot {
	curve := func(at func(lag int) float64) (points plotter.XYs) {
		for lag := range lags + 1 {
			points = append(points, plotter.XY{X: float64(lag), Y: at(lag)})
		}
		return points
	}
	p := newPlot("lag, packets", "autocorrelation of size")
	addLine(p, "received", curve(func(lag int) float64 { return r.Received.byLag[lag] }), receivedColour)
	addLine(p, "model", curve(func(lag int) float64 { return r.Model.byLag[lag] }), modelColour)
	exponential := curve(func(lag int) float64 { return math.Exp(-float64(lag) / r.Received.Decay) })
	addLine(p, "exponential fit to received", exponential, guideColour, 4, 3)
	p.Y.Min = min(p.Y.Min, 0)
	return p
}
