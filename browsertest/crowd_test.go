package browsertest

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const markup = `<img src=x onerror=f()>`

// crowdFrame has the keys of the map's feed.
type crowdFrame struct {
	World       float64            `json:"world"`
	AoI         float64            `json:"aoi"`
	Figures     map[string]float64 `json:"figures"`
	Keys        []string           `json:"keys"`
	Centimetres []int              `json:"centimetres"`
	Flags       []int              `json:"flags"`
	Activity    []int              `json:"activity"`
	Activities  []string           `json:"activities"`
	Bindings    []int              `json:"bindings"`
}

// newCrowdFrame has every node walk in a circle at 5 m/s, 500 nodes to the square kilometre.
func newCrowdFrame(nodes int, second float64) crowdFrame {
	f := crowdFrame{
		World: math.Round(1000 * math.Sqrt(float64(nodes)/500)), AoI: 50,
		Activities: []string{"questing", "trading", "dungeons", "raiding", "pvp", markup},
		Figures: map[string]float64{
			"time_s": second, "nodes": float64(nodes), "components": 1, "connectedness": 1, "largest_component": 1,
			"awareness": 1, "aoi_neighbors": 4, "drift_m": 0.2, "sent_bytes_per_node_s": 3000, "hop_latency_s": 0.085,
		},
	}
	rng, columns := rand.New(rand.NewPCG(1, 2)), int(math.Ceil(math.Sqrt(float64(nodes))))
	cell := (f.World - 100) / float64(columns)
	for i := range nodes {
		x, y := 50+cell*(float64(i%columns)+rng.Float64()), 50+cell*(float64(i/columns)+rng.Float64())
		sin, cos := math.Sincos(7*rng.Float64() + second/4)
		f.Keys = append(f.Keys, fmt.Sprint("n", i))
		f.Centimetres = append(f.Centimetres, int(100*(x+20*cos)), int(100*(y+20*sin)))
		f.Flags, f.Activity = append(f.Flags, 0), append(f.Activity, rng.IntN(len(f.Activities)))
		for _, to := range []int{i + 1, i + columns, i + columns + 1} {
			if to < nodes && (i+1)%columns != 0 {
				f.Bindings = append(f.Bindings, i, to)
			}
		}
	}
	return f
}

// serveCrowd serves the real page with a made-up feed, for more nodes than a test can run.
// Whatever is selected, node 0 is described, and it misses node 2.
func serveCrowd(t testing.TB, nodes int) *httptest.Server {
	const static = "../internal/web/static"
	mux, start := http.NewServeMux(), time.Now()
	mux.Handle("/static/", http.StripPrefix("/static", http.FileServer(http.Dir(static))))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, static+"/map.html") })
	mux.HandleFunc("/feed", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "event: start\ndata: {\"history\": []}\n\n")
		for tick := time.Tick(time.Second); r.Context().Err() == nil; <-tick {
			frame, _ := json.Marshal(newCrowdFrame(nodes, time.Since(start).Seconds()))
			fmt.Fprintf(w, "event: frame\ndata: %s\n\n", frame)
			if r.URL.Query().Has("node") {
				fmt.Fprint(w, "event: node\ndata: "+`{"key": "n0", "position": {"x": 0, "y": 0}, "aoi": 50, `+
					`"links": [{"key": "n1", "roles": ["binding"]}], "missing": ["n2"]}`+"\n\n")
			}
			_ = http.NewResponseController(w).Flush() // A browser that has gone also ends the request's context.
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server
}

func TestCrowdGlidesBetweenFramesAndMarksTheMissingInRed(t *testing.T) {
	p := open(t, serveCrowd(t, 2000).URL+"/#node=n0")
	p.await("stage.avatars.size === 2000 && stage.focus")
	p.awaitText("activities", markup)
	p.await(`(() => {
		const avatar = stage.avatars.get("n7"), now = performance.now();
		const [a, b, c] = [0, 100, 200].map((later) => (stage.paint(now + later), avatar.x));
		return a !== b && Math.abs(a - 2 * b + c) < 1e-6;
	})()`)
	red := eval[[]int](p, `(({px, py}) => [...byId("world").getContext("2d").getImageData(px, py, 1, 1).data])(stage.avatars.get("n2"))`)
	if red[0] < 240 || red[1] > 100 {
		t.Errorf("the missing node is drawn in %v", red)
	}
	p.shoot("crowd")
}

func TestMouseAndFingersPanAndZoom(t *testing.T) {
	p := open(t, serveCrowd(t, 200).URL)
	p.await("stage.avatars.size === 200 && stage.camera.x === stage.camera.world / 2")
	const under = "stage.camera.worldX(%v)"
	x, y := p.onCanvas(300, 300)
	grabbed, scale := eval[float64](p, under, 300), eval[float64](p, "stage.camera.scale")
	p.do(
		chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseMoved", x+80, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", x+80, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseWheel", x+80, y, func(e *input.DispatchMouseEventParams) { e.DeltaX, e.DeltaY = 1, -400 }))
	p.await("stage.camera.scale > 2 * %v && Math.abs("+under+" - %v) < 1 && !location.hash", scale, 380, grabbed)
	p.click("zoom-fit")
	p.await("stage.camera.scale === %v", scale)

	p.narrow()
	scale = eval[float64](p, "stage.camera.scale")
	x, y = p.onCanvas(195, 195)
	fingers := func(apart float64) []*input.TouchPoint {
		return []*input.TouchPoint{{X: x - apart/2, Y: y, ID: new(1.0)}, {X: x + apart/2, Y: y, ID: new(2.0)}}
	}
	p.touch("touchStart", fingers(60)...)
	p.touch("touchMove", fingers(180)...)
	p.touch("touchEnd")
	p.await("Math.abs(stage.camera.scale / %v - 3) < 0.1 && !location.hash", scale)
}

// BenchmarkFrames watches the map for 5 s an iteration. It reports the gaps between screen refreshes.
func BenchmarkFrames(b *testing.B) {
	for _, c := range []struct {
		nodes int
		zoom  float64
	}{{200, 1}, {2000, 1}, {2000, 2.2}, {20000, 1}} {
		b.Run(fmt.Sprintf("nodes=%d/zoom=%v", c.nodes, c.zoom), func(b *testing.B) {
			p := open(b, serveCrowd(b, c.nodes).URL+"/#node=n0")
			p.await("stage.focus && stage.camera.x === stage.camera.world / 2")
			eval[bool](p, "!stage.camera.zoom(%v)", c.zoom)
			var gaps []float64
			for b.Loop() {
				gaps = append(gaps, eval[[]float64](p, `(async () => {
					const refresh = () => new Promise(requestAnimationFrame), times = [await refresh()];
					while (times.at(-1) < times[0] + 5000) times.push(await refresh());
					return times.slice(1).map((time, i) => time - times[i]);
				})()`)...)
			}
			slices.Sort(gaps)
			b.ReportMetric(float64(len(gaps))/b.Elapsed().Seconds(), "frames/s")
			b.ReportMetric(gaps[len(gaps)/2], "median-ms")
			b.ReportMetric(gaps[len(gaps)*99/100], "p99-ms")
		})
	}
}
