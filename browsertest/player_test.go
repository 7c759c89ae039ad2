package browsertest

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

func (p *page) typeLine(id, text string) {
	p.t.Helper()
	p.do(chromedp.SendKeys(chromedp.ID(id), text+"\r"))
}

func (p *page) arrowUp(kind input.DispatchKeyEventType) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: "ArrowUp"}); err != nil {
		p.t.Fatal(err)
	}
}

// named is JavaScript for the avatar with that name.
func named(name string) string {
	return fmt.Sprintf("[...stage.avatars.values()].find((avatar) => avatar.label === %q)", name)
}

// asAnotherHost puts a reverse proxy before a daemon, which then wants its token.
func asAnotherHost(t *testing.T, daemon string) string {
	target, _ := url.Parse(daemon)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0) // The test kills the daemon.
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTwoBrowsersSeeEachOtherMoveAndChatAndMarkupStaysText(t *testing.T) {
	const daemon = "node --mobility none --mesh-key browser-test-key "
	seed := freeUDP(t)
	first := quon(t, daemon+"--traffic none --position 500,500 --listen %s", seed)
	// Player 0 of the second daemon stays a bot, whose game traffic both pages receive.
	second := quon(t, daemon+"--traffic mmorpg --position 520,510 --listen 127.0.0.1:0 --count 2 --token browser-test-token --join %s", seed)
	remote := asAnotherHost(t, second.url)

	open(t, remote).awaitText("warnings", "the token is missing or wrong")
	ann, bob := open(t, first.url), open(t, remote+"/?player=1#token=browser-test-token")
	ann.awaitText("summary", "2 players in view")
	bob.awaitText("summary", "player 1 ")
	eval[bool](ann, `!!(new WebSocket("ws://" + location.host + "/v1/events").onmessage = ({data}) => {
		window.botTraffic ||= JSON.parse(data).type === "message";
	})`)
	ann.await("window.botTraffic")

	ann.typeLine("name", "Ann")
	bob.typeLine("name", markup)
	ann.awaitText("near", markup)
	bob.awaitText("near", "Ann")

	ann.arrowUp("keyDown")
	bob.await("%s.y > 505", named("Ann"))
	ann.arrowUp("keyUp")
	stopped := eval[float64](ann, "stage.paint(performance.now() + 10), stage.followed.y")
	bob.await("Math.abs(%[1]s.y - %[2]v) < 0.5 && Math.abs(%[1]s.x - 500) < 0.5", named("Ann"), stopped)

	bob.narrow()
	x := eval[float64](bob, "stage.camera.worldX(220)")
	bob.do(chromedp.TapXY(bob.onCanvas(220, 195)))
	ann.await("Math.abs(%s.x - %v) < 3", named(markup), x)

	const script = `<script>f()</script> & <b>wasd</b>`
	ann.typeLine("say", script)
	bob.awaitText("log", script)
	bob.typeLine("say", "Hello, Ann")
	ann.awaitText("log", markup)
	for _, p := range []*page{ann, bob} {
		p.awaitText("log", "Hello, Ann")
		p.await(`byId("log").children.length === 2 && !document.querySelector("aside img, aside script, bdi *")`)
	}
	ann.await("Math.abs(stage.followed.y - %v) < 0.5 && Math.abs(stage.followed.x - 500) < 0.5", stopped) // Typing "wasd" is no walk.
	ann.shoot("player")
	bob.shoot("player-narrow")

	second.kill()
	bob.awaitText("warnings", "No news from the daemon")
	ann.awaitText("summary", "0 players in view")
}

func TestClosingThePageInMidWalkStopsTheAvatar(t *testing.T) {
	daemon := quon(t, "node --mobility none --traffic none --position 500,500 --listen 127.0.0.1:0")
	walker := open(t, daemon.url)
	watcher := open(t, daemon.url)
	const speed = `fetch("v1/state").then((answer) => answer.json()).then(({velocity}) => velocity.y)`
	walker.awaitText("summary", "at (500, 500)")
	walker.arrowUp("keyDown")
	if !eventually(func() bool { return eval[float64](watcher, speed) > 0 }) {
		t.Fatal("the avatar never set off")
	}
	// A tab that is killed runs no handler on its way out.
	if err := chromedp.FromContext(walker.ctx).Browser.Process().Kill(); err != nil {
		t.Fatal(err)
	}
	if !eventually(func() bool { return eval[float64](watcher, speed) == 0 }) {
		t.Error("the avatar walks on")
	}
}

func TestAPageThatMayOnlyWatchSaysWhyItCannotMove(t *testing.T) {
	daemon := quon(t, "node --mobility none --traffic none --position 500,500 --listen 127.0.0.1:0 --token browser-test-token")
	p := open(t, asAnotherHost(t, daemon.url))
	p.awaitText("summary", "at (500, 500)")
	p.arrowUp("keyDown")
	p.awaitText("warnings", "Cannot move: the token is missing or wrong")
	p.await("Math.abs(stage.followed.y - 500) < 0.01")
}
