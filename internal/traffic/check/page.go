package check

import (
	"bytes"
	_ "embed" // the page
	"encoding/base64"
	"html/template"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// closeKS is the distance up to which the page calls traffic a match.
const closeKS = 0.05

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Parse(pageText))

type figure struct {
	Caption string
	Image   template.URL
}

// WriteHTML writes the report as one page that needs no other file and runs no script.
func (r *Report) WriteHTML(w io.Writer) error {
	plots := []struct {
		caption string
		plot    *plot.Plot
	}{
		{"Sizes, from the 1st to the 99th percentile", r.Size.histogram("bytes")},
		{"Q-Q plot of sizes", r.Size.quantilePlot("bytes")},
		{"Gaps, from the 1st to the 99th percentile", r.Gap.histogram("ms")},
		{"Q-Q plot of gaps", r.Gap.quantilePlot("ms")},
		{"Autocorrelation, first 20 packets", r.autocorrelationPlot(20)},
		{"Autocorrelation: a tail above the exponential means long memory", r.autocorrelationPlot(maxLag)},
	}
	var figures []figure
	for _, p := range plots {
		canvas := vgsvg.New(380, 240)
		p.plot.Draw(draw.Crop(draw.New(canvas), 2, -10, 2, -6))
		var svg bytes.Buffer
		if _, err := canvas.WriteTo(&svg); err != nil {
			return err
		}
		figures = append(figures, figure{p.caption, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))})
	}
	return page.Execute(w, struct {
		*Report
		Figures []figure
		CloseKS float64
	}{r, figures, closeKS})
}
