package web

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/quon/quon/internal/httpguard"
)

// maxAdded is the most nodes that one request may add.
const maxAdded = 500

// Controls is what the map's buttons do to a swarm. The methods are called from HTTP goroutines, with a share above 0
// and below 1. The page shows an error's text.
type Controls interface {
	Crash(share float64) error
	Partition(share float64) error
	Heal() error
	Add(nodes int) error
}

func (m *Map) serveControl(w http.ResponseWriter, r *http.Request) {
	if err := m.control(r); err != nil {
		httpguard.WriteError(w, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (m *Map) control(r *http.Request) error {
	switch action, query := r.PathValue("action"), r.URL.Query(); action {
	case "crash":
		return withShare(query.Get("share"), m.controls.Crash)
	case "partition":
		return withShare(query.Get("share"), m.controls.Partition)
	case "heal":
		return m.controls.Heal()
	case "add":
		nodes, err := strconv.Atoi(query.Get("nodes"))
		if err != nil || nodes < 1 || nodes > maxAdded {
			return fmt.Errorf("nodes is %q: give a whole number from 1 to %d", query.Get("nodes"), maxAdded)
		}
		return m.controls.Add(nodes)
	default:
		return httpguard.Errorf(http.StatusNotFound, "there is no action %q: use crash, partition, heal or add", action)
	}
}

func withShare(text string, act func(share float64) error) error {
	if share, err := strconv.ParseFloat(text, 64); err == nil && share > 0 && share < 1 {
		return act(share)
	}
	return fmt.Errorf("share is %q: give a number above 0 and below 1, such as 0.3", text)
}
