package web

import (
	"net/http"
	"sync"

	"github.com/quon/quon/internal/httpguard"
	"github.com/quon/quon/internal/score"
)

// historyLength is how many frames' figures a browser gets for its charts when it connects.
const historyLength = 180

// Map is the live map of a mesh. Its methods may be called from any goroutine.
type Map struct {
	controls Controls
	policy   httpguard.Policy

	mu       sync.Mutex
	history  []figures
	watchers int
	// latest is nil when nobody watched the last frame.
	latest *scene
	// published is closed, and replaced, by each Publish.
	published chan struct{}
}

// NewMap returns a map with no frame yet. With nil controls it has no buttons.
func NewMap(controls Controls, policy httpguard.Policy) *Map {
	return &Map{controls: controls, policy: policy, history: []figures{}, published: make(chan struct{})}
}

// Publish shows a frame, and keeps nothing that the frame points to. It never waits for a browser, and looks at the
// nodes only if one is watching.
func (m *Map) Publish(f score.Frame) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.history = append(m.history[max(0, len(m.history)+1-historyLength):], figuresOf(&f))
	m.latest = nil
	if m.watchers > 0 {
		m.latest = newScene(&f)
	}
	close(m.published)
	m.published = make(chan struct{})
}

// Handler serves the page at /, its files under /static/, /feed and /control/.
func (m *Map) Handler() http.Handler {
	mux := pageMux("map.html")
	mux.Handle("GET /feed", m.policy.Require(httpguard.Read, http.HandlerFunc(m.serveFeed)))
	if m.controls != nil {
		mux.Handle("POST /control/{action}", m.policy.Require(httpguard.Control, http.HandlerFunc(m.serveControl)))
	}
	return mux
}
