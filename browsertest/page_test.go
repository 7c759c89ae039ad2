package browsertest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

var shots = flag.String("shots", "", "write screenshots to this directory")

var policyBreach = regexp.MustCompile(`Content.Security.Policy|Trusted`)

// patience is how long any one condition may take on a busy machine.
const patience = 60 * time.Second

// page is one browser, showing one page.
type page struct {
	t   testing.TB
	ctx context.Context
}

func needChromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("needs Chromium on the PATH")
	return ""
}

// open shows url in a new browser, and names the page's Stage "stage" and getElementById "byId".
// An uncaught exception or a breach of the content policy fails the test.
func open(t testing.TB, url string) *page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(needChromium(t)), chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p := &page{t, ctx}
	t.Cleanup(func() { closeTab(); closeBrowser() })
	p.do(chromedp.EmulateViewport(1280, 760))

	console, drained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(drained)
		for message, err := range console {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleException || policyBreach.MatchString(message.Text) {
				t.Errorf("the page reports: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-drained })

	p.do(chromedp.Navigate(url))
	eval[bool](p, `import(document.scripts[0].src).then(({stage}) =>
		!!Object.assign(window, {stage, byId: (id) => document.getElementById(id)}))`)
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func eval[T any](p *page, format string, args ...any) T {
	p.t.Helper()
	script := fmt.Sprintf(format, args...)
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", script, err)
	}
	return value
}

// await waits until a JavaScript condition holds.
func (p *page) await(format string, args ...any) {
	p.t.Helper()
	condition := fmt.Sprintf(format, args...)
	if !eventually(func() bool { return eval[bool](p, "Boolean(%s)", condition) }) {
		p.t.Fatalf("never true: %s\nThe page says:\n%s", condition, eval[string](p, "document.body.innerText"))
	}
}

func (p *page) awaitText(id, text string) {
	p.t.Helper()
	p.await("byId(%q).textContent.includes(%q)", id, text)
}

func eventually(holds func() bool) bool {
	deadline := time.Now().Add(patience)
	for tick := time.Tick(100 * time.Millisecond); time.Now().Before(deadline); <-tick {
		if holds() {
			return true
		}
	}
	return false
}

func (p *page) click(id string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.ID(id)))
}

// onCanvas returns where a pixel of the world's canvas lies in the window.
func (p *page) onCanvas(px, py float64) (x, y float64) {
	corner := eval[[2]float64](p, `(({x, y}) => [x, y])(byId("world").getBoundingClientRect())`)
	return corner[0] + px, corner[1] + py
}

func (p *page) narrow() {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2)))
	p.await("stage.camera.width === 390 && document.documentElement.scrollWidth === 390")
}

func (p *page) touch(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
	p.t.Helper()
	params := input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}
	if _, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, params); err != nil {
		p.t.Fatal(err)
	}
}

func (p *page) shoot(name string) {
	p.t.Helper()
	if *shots == "" {
		return
	}
	png, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*shots, name+".png"), png, 0o644)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}
