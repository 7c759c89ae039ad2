package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/quon/quon/internal/httpguard"
)

type recordedControls struct{ call string }

func (c *recordedControls) Crash(share float64) error     { return c.record("crash %v", share) }
func (c *recordedControls) Partition(share float64) error { return c.record("partition %v", share) }
func (c *recordedControls) Add(nodes int) error           { return c.record("add %v", float64(nodes)) }
func (c *recordedControls) Heal() error                   { return errors.New("there is no partition") }

func (c *recordedControls) record(format string, value float64) error {
	c.call = fmt.Sprintf(format, value)
	return nil
}

func TestControlsActOnlyOnSoundRequestsFromThisHost(t *testing.T) {
	const crash = "/control/crash?share=0.3"
	for _, c := range []struct {
		method, path, remote, host, origin string
		status                             int
		call, says                         string
	}{
		{path: crash, origin: "http://localhost:8080", status: 204, call: "crash 0.3"},
		{path: "/control/partition?share=0.5", status: 204, call: "partition 0.5"},
		{path: "/control/add?nodes=25", status: 204, call: "add 25"},
		{path: "/control/heal", status: 400, says: "there is no partition"},
		{path: "/control/crash", status: 400, says: "above 0 and below 1"},
		{path: "/control/crash?share=30", status: 400, says: "above 0 and below 1"},
		{path: "/control/crash?share=NaN", status: 400, says: "above 0 and below 1"},
		{path: "/control/add?nodes=501", status: 400, says: "from 1 to 500"},
		{path: "/control/explode", status: 404, says: "use crash"},
		{method: http.MethodGet, path: crash, status: 405},
		{path: crash, remote: "192.0.2.7:5000", status: 403},
		{path: crash, origin: "https://elsewhere.example", status: 403},
		{path: crash, host: "rebound.example:8080", origin: "http://rebound.example:8080", status: 403},
	} {
		controls, response := &recordedControls{}, httptest.NewRecorder()
		request := httptest.NewRequest(cmp.Or(c.method, http.MethodPost), c.path, nil)
		request.RemoteAddr, request.Host = cmp.Or(c.remote, "127.0.0.1:5000"), cmp.Or(c.host, "localhost:8080")
		request.Header.Set("Origin", c.origin)
		NewMap(controls, httpguard.Policy{}).Handler().ServeHTTP(response, request)
		if response.Code != c.status || controls.call != c.call || !strings.Contains(response.Body.String(), c.says) {
			t.Errorf("%+v: status %d, call %q, body %s", c, response.Code, controls.call, response.Body)
		}
	}
}

func TestObserverOfAKeyedMeshHasNoControlsAndHidesPositionsFromOtherHosts(t *testing.T) {
	handler := NewMap(nil, httpguard.Policy{Token: "secret", Private: true}).Handler()
	for request, want := range map[*http.Request]int{
		httptest.NewRequest(http.MethodPost, "/control/heal", nil): http.StatusNotFound,
		httptest.NewRequest(http.MethodGet, "/feed", nil):          http.StatusUnauthorized,
		httptest.NewRequest(http.MethodGet, "/", nil):              http.StatusOK,
	} {
		response := httptest.NewRecorder()
		if handler.ServeHTTP(response, request); response.Code != want {
			t.Errorf("%s: status %d, want %d", request.URL, response.Code, want)
		}
	}
}
