package agent

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"syscall"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/roster"
)

func endpointOf(m roster.Member) *backend.Endpoint {
	if m.Endpoint == nil {
		return nil
	}
	return &backend.Endpoint{URL: m.Endpoint.URL, KeyVariable: m.Endpoint.KeyEnv}
}

// checkEndpoint takes the place of the login check. Only a server on this machine is looked for: another may lie behind a proxy.
func checkEndpoint(ctx context.Context, e backend.Endpoint, env []string) error {
	address, err := url.Parse(e.URL)
	if err != nil || !backend.OnThisMachine(address.Hostname()) {
		return e.Check(env)
	}
	dialer := net.Dialer{Timeout: time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
	if errors.Is(err, syscall.ECONNREFUSED) {
		return backend.Errorf(backend.Transient, "nothing listens at %s", e.URL).WithHint("start that server")
	} else if err == nil {
		_ = conn.Close()
	}
	return e.Check(env)
}

// noCarrier is the failure for an endpoint whose CLI is missing or too old.
func noCarrier(m roster.Member, failure *backend.Error) error {
	return backend.Errorf(failure.Class, "%v, and an endpoint with the %s API needs it", failure, m.Endpoint.API).
		WithHint(`%s; or give the endpoint an "api" that the server also speaks: "anthropic" goes through Claude Code, `+
			`"openai-responses" through Codex, "openai" through OpenCode`, "npm install -g "+catalog.Named(m.Backend()).Package)
}
