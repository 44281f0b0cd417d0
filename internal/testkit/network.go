package testkit

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"agent-team/internal/confine"
)

// NeedHostList skips the test where a list of hosts cannot be enforced.
func NeedHostList(t testing.TB) {
	t.Helper()
	NeedConfinement(t)
	if err := confine.CanLimitConnections(); err != nil {
		t.Skipf("connections cannot be limited: %v", err)
	}
}

// Faraway serves HTTP on an address of this machine that is not localhost, and so stands for another host.
// It returns ADDRESS:PORT, and skips the test on a system that has no such address. A nil handler answers "reached".
func Faraway(t testing.TB, handler http.Handler) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Skipf("loopback has no second address: %v", err)
	}
	if handler == nil {
		handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "reached") })
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return listener.Addr().String()
}
