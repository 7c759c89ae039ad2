package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// palette starts with Okabe and Ito's colours, which colour-blind readers can tell apart. Its length limits a chart's lines.
var palette = []color.RGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff},
	{0x56, 0xb4, 0xe9, 0xff}, {0x33, 0x22, 0x88, 0xff}, {0x88, 0x22, 0x55, 0xff}, {0x99, 0x99, 0x33, 0xff}, {0x44, 0x44, 0x44, 0xff},
}

var (
	inkColour  = color.RGBA{0x55, 0x5e, 0x6b, 0xff}
	gridColour = color.RGBA{0xe6, 0xe9, 0xee, 0xff}
)

// gallery is a chart of each plotted figure, with one legend.
type gallery struct {
	Title, Note string
	Legend      []legendEntry
	Charts      []chart
}

type legendEntry struct{ Name, Colour string }

type chart struct {
	Title, Unit string
	Image       template.URL
}

// newGallery has fill draw each figure, with a line for each name that the palette has a colour for.
func newGallery(title string, names []string, fill func(p *plot.Plot, f figure)) (gallery, error) {
	g := gallery{Title: title}
	if len(names) > len(palette) {
		g.Note = fmt.Sprintf("The first %d of %d lines; the CSV files have them all. ", len(palette), len(names))
	}
	for i, name := range names[:min(len(names), len(palette))] {
		if c := palette[i]; name != "" {
			g.Legend = append(g.Legend, legendEntry{name, fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)})
		}
	}
	for _, f := range figures {
		if f.during == nil {
			continue
		}
		p := newPlot()
		fill(p, f)
		fitValues(&p.Y, f.unit)
		image, err := render(p)
		if err != nil {
			return g, err
		}
		g.Charts = append(g.Charts, chart{f.title, f.unit.symbol, image})
	}
	return g, nil
}

func newPlot() *plot.Plot {
	p := plot.New()
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		for _, style := range []*draw.TextStyle{&axis.Label.TextStyle, &axis.Tick.Label} {
			style.Font.Variant, style.Font.Size, style.Color = "Sans", 9.5, inkColour
		}
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = gridColour, gridColour, 3, 2
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: gridColour, Width: 0.6}})
	return p
}

// fitValues starts amounts at zero. Shares end at 100% and span at least a tenth of a point, since they are mostly near it.
func fitValues(axis *plot.Axis, u unit) {
	if u == percent {
		span := max(100-axis.Min, 0.1)
		axis.Min, axis.Max = max(100-1.1*span, 0), 100+0.04*span
		return
	}
	if axis.Min, axis.Max = 0, 1.12*axis.Max; !(axis.Max > 0) {
		axis.Max = 1
	}
}

// roundTicks labels about five multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) []plot.Tick {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6 {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for i := math.Ceil(low / step); i*step <= high && len(ticks) < 10; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: strconv.FormatFloat(math.Abs(i*step), 'g', 8, 64)})
	}
	return ticks
}

// render makes an image rather than inline SVG, so that no label can ever act as markup.
func render(p *plot.Plot) (template.URL, error) {
	canvas := vgsvg.New(400, 185)
	p.Draw(draw.Crop(draw.New(canvas), 2, -10, 2, -11))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
}
