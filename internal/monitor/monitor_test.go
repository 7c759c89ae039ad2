package monitor

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/quon/quon/internal/result"
	"github.com/quon/quon/internal/web"
	"github.com/quon/quon/node/api/guard"
)

// get asks as another host would, such as Prometheus.
func get(t *testing.T, m *Monitor, path string) string {
	t.Helper()
	response := httptest.NewRecorder()
	m.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	if response.Code != http.StatusOK {
		t.Fatalf("%s: status %d", path, response.Code)
	}
	return response.Body.String()
}

func TestBeforeTheFirstFrameItIsHealthyAndClaimsNothing(t *testing.T) {
	m := New(nil, guard.Policy{Private: true})
	if health, metrics, page := get(t, m, "/healthz"), get(t, m, "/metrics"), get(t, m, "/"); health != "ok\n" || metrics != "" || !strings.Contains(page, "live map") {
		t.Errorf("health %q, metrics %q, page %q", health, metrics, page)
	}
}

func TestScrapeHoldsEveryFigureOfTheLastFrame(t *testing.T) {
	m := New(nil, guard.Policy{})
	m.Publish(web.Frame{})
	m.Publish(web.Frame{Unreachable: make([]web.Unreachable, 3), SilentAddresses: 4, Second: result.Second{
		Nodes: 200, Components: 2, Connectedness: 0.9, LargestComponent: 0.8, Awareness: 0.7, PairAwareness: 0.75,
		AoINeighbors: 21.5, GhostsPerNode: 0.25, Drift: 0.125,
	}})
	scrape := get(t, m, "/metrics")
	for _, want := range []string{
		"nodes 200", "components 2", "connectedness_ratio 0.9", "largest_component_ratio 0.8", "awareness_ratio 0.7",
		"pair_awareness_ratio 0.75", "aoi_neighbors 21.5", "ghosts_per_node 0.25", "drift_meters 0.125",
		"unreachable_nodes 3", "silent_join_addresses 4",
	} {
		if !strings.Contains(scrape, "\nquon_mesh_"+want+"\n") {
			t.Errorf("the scrape lacks quon_mesh_%s", want)
		}
	}
	if problems, err := promlint.New(strings.NewReader(scrape)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v, %v", problems, err)
	}
}
