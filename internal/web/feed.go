package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/quon/quon/internal/httpguard"
)

const (
	maxWatchers = 32
	// writePatience is how long a browser may take to accept one event before it is dropped.
	writePatience = 10 * time.Second
)

type greeting struct {
	Controls bool      `json:"controls"`
	History  []figures `json:"history"`
}

// serveFeed streams server-sent events: "start", then a "frame" for each Publish, followed by a "node" if ?node=
// gives a key. A slow browser skips frames.
func (m *Map) serveFeed(w http.ResponseWriter, r *http.Request) {
	first, ok := m.addWatcher()
	if !ok {
		httpguard.WriteError(w, httpguard.Errorf(http.StatusTooManyRequests, "the map already has %d viewers, which is its limit", maxWatchers))
		return
	}
	defer m.removeWatcher()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")

	key := r.URL.Query().Get("node")
	for err := sendEvent(w, "start", first); err == nil; {
		s, published := m.current()
		if s != nil {
			err = sendScene(w, s, key)
		}
		if err == nil {
			select {
			case <-published:
			case <-r.Context().Done():
				return
			}
		}
	}
}

func sendScene(w http.ResponseWriter, s *scene, key string) error {
	if err := sendEvent(w, "frame", &s.overview); err != nil || key == "" {
		return err
	}
	return sendEvent(w, "node", s.detail(key))
}

func sendEvent[T any](w http.ResponseWriter, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	control := http.NewResponseController(w)
	if err := control.SetWriteDeadline(time.Now().Add(writePatience)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data); err != nil {
		return err
	}
	return control.Flush()
}

func (m *Map) addWatcher() (greeting, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watchers == maxWatchers {
		return greeting{}, false
	}
	m.watchers++
	// Publish only appends to the history, so this part of it stays as it is.
	return greeting{Controls: m.controls != nil, History: m.history}, true
}

func (m *Map) removeWatcher() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.watchers--
}

func (m *Map) current() (*scene, <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest, m.published
}
