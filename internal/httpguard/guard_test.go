package httpguard

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestWhoMayDoWhat(t *testing.T) {
	const local, remote, secret = "127.0.0.1:5000", "192.0.2.7:5000", "s3cret"
	open, tokened, keyed := Policy{}, Policy{Token: secret}, Policy{Token: secret, Private: true}
	for _, c := range []struct {
		name                string
		policy              Policy
		from, host          string
		header, value, path string
		read, control       int
	}{
		{name: "loopback", policy: keyed, from: local, read: 200, control: 200},
		{name: "IPv6 loopback", from: "[::1]:5000", host: "[::1]:8080", read: 200, control: 200},
		{name: "localhost", from: local, host: "LocalHost:8080", read: 200, control: 200},
		{name: "own page", from: local, header: "Origin", value: "http://127.0.0.1:8080", read: 200, control: 200},
		{name: "other site", from: local, header: "Origin", value: "https://example.com", read: 403, control: 403},
		{name: "other port", from: local, header: "Origin", value: "http://127.0.0.1:3000", read: 403, control: 403},
		{name: "sandboxed page", from: local, header: "Origin", value: "null", read: 403, control: 403},
		{name: "rebound name", from: local, host: "localhost.example.com:8080", read: 403, control: 403},
		{name: "rebound name at a published port", from: remote, host: "game.example.com:8081", read: 403, control: 403},
		{name: "rebound name with a final dot", from: remote, host: "example.:8081", read: 403, control: 403},
		{name: "rebound name that poses as a proxy", from: local, host: "game.example.com", header: "X-Forwarded-For", value: "192.0.2.7", read: 403, control: 403},
		{name: "domain name, token left out", policy: tokened, from: remote, host: "game.example.com", read: 401, control: 401},
		{name: "domain name, token", policy: tokened, from: remote, host: "game.example.com", header: "Authorization", value: "Bearer " + secret, read: 200, control: 200},
		{name: "published port", from: remote, host: "localhost:8081", read: 200, control: 403},
		{name: "own address", from: remote, host: "192.0.2.1:8080", read: 200, control: 403},
		{name: "own IPv6 address", from: remote, host: "[2001:db8::1]:8080", read: 200, control: 403},
		{name: "service name", from: remote, host: "observer:8080", read: 200, control: 403},
		{name: "reverse proxy", policy: keyed, from: local, header: "X-Forwarded-For", value: "192.0.2.7", read: 401, control: 401},
		{name: "elsewhere, no token set", policy: open, from: remote, read: 200, control: 403},
		{name: "elsewhere, empty token", policy: open, from: remote, header: "Authorization", value: "Bearer ", read: 200, control: 403},
		{name: "elsewhere, token left out", policy: tokened, from: remote, read: 200, control: 401},
		{name: "keyed, no token set", policy: Policy{Private: true}, from: remote, read: 403, control: 403},
		{name: "keyed, wrong token", policy: keyed, from: remote, header: "Authorization", value: "Bearer s3cre", read: 401, control: 401},
		{name: "keyed, token", policy: keyed, from: remote, header: "Authorization", value: "bearer " + secret, read: 200, control: 200},
		{name: "token in the query of a GET only", policy: keyed, from: remote, path: "/?token=" + secret, read: 200, control: 401},
		{name: "token from another site", policy: keyed, from: remote, path: "/?token=" + secret, header: "Origin", value: "https://example.com", read: 403, control: 403},
	} {
		t.Run(c.name, func(t *testing.T) {
			for access, want := range map[Access]int{Read: c.read, Control: c.control} {
				r := httptest.NewRequest(map[Access]string{Read: "GET", Control: "PUT"}[access], cmp.Or(c.path, "/"), nil)
				r.RemoteAddr, r.Host = c.from, cmp.Or(c.host, "127.0.0.1:8080")
				if c.header != "" {
					r.Header.Set(c.header, c.value)
				}
				w := httptest.NewRecorder()
				reached := false
				c.policy.Require(access, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })).ServeHTTP(w, r)
				if w.Code != want || reached != (want == 200) {
					t.Errorf("%s: status %d, reached %v, want %d: %s", r.Method, w.Code, reached, want, w.Body)
				}
				var body Error
				if want != 200 && (json.Unmarshal(w.Body.Bytes(), &body) != nil || body.Message == "") {
					t.Errorf("%s: the refusal gives no reason: %s", r.Method, w.Body)
				}
			}
		})
	}
}
