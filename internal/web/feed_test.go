package web

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/quon/quon/internal/httpguard"
)

func serve(t *testing.T, m *Map) *httptest.Server {
	server := httptest.NewServer(m.Handler())
	t.Cleanup(server.Close)
	return server
}

func openFeed(t *testing.T, url string) (status int, lines *bufio.Scanner) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	lines = bufio.NewScanner(response.Body)
	lines.Buffer(nil, 1<<22)
	return response.StatusCode, lines
}

func nextEvent[T any](t *testing.T, lines *bufio.Scanner, name string) (value T) {
	t.Helper()
	var event [3]string
	for i := range event {
		lines.Scan()
		event[i] = lines.Text()
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(event[1], "data: ")), &value); err != nil || event[0] != "event: "+name {
		t.Fatalf("got %q, want a %s event: %v", event, name, err)
	}
	return value
}

func TestFeedGivesRecentHistoryThenFramesAndTheSelectedNode(t *testing.T) {
	m, f := NewMap(nil, httpguard.Policy{}), smallFrame()
	for second := range 2 * historyLength {
		f.Second.Time = float64(second)
		m.Publish(f)
	}
	url := serve(t, m).URL
	_, lines := openFeed(t, url+"/feed?node="+testKey(0))
	if h := nextEvent[greeting](t, lines, "start"); h.Controls || len(h.History) != historyLength || h.History[0].Time != historyLength {
		t.Fatalf("controls %v, %d seconds of history from %v", h.Controls, len(h.History), h.History[0].Time)
	}
	m.Publish(f)
	if o := nextEvent[overview](t, lines, "frame"); len(o.Keys) != 5 || o.Figures.Nodes != 3 {
		t.Errorf("frame %+v", o)
	}
	if d := nextEvent[*detail](t, lines, "node"); d == nil || d.ID != testID(0) {
		t.Errorf("node %+v", d)
	}

	// A click connects anew, and must not wait for the next frame.
	_, lines = openFeed(t, url+"/feed?node=gone")
	nextEvent[greeting](t, lines, "start")
	nextEvent[overview](t, lines, "frame")
	if d := nextEvent[*detail](t, lines, "node"); d != nil {
		t.Errorf("an unknown key gave %+v", d)
	}
}

func TestUnwatchedMapDoesNotLookAtTheNodes(t *testing.T) {
	m, f := NewMap(nil, httpguard.Policy{}), crowd(200)
	if allocations := testing.AllocsPerRun(500, func() { m.Publish(f) }); allocations > 2 || m.latest != nil {
		t.Errorf("%v allocations a frame, scene kept: %v", allocations, m.latest != nil)
	}
}

func TestBrowsersThatStopReadingNeitherBlockPublishNorPileUp(t *testing.T) {
	m, f := NewMap(nil, httpguard.Policy{}), crowd(200)
	url := serve(t, m).URL + "/feed"
	for range maxWatchers {
		openFeed(t, url)
	}
	for range 200 {
		m.Publish(f)
	}
	if status, _ := openFeed(t, url); status != http.StatusTooManyRequests {
		t.Errorf("viewer %d got status %d", maxWatchers+1, status)
	}
}
