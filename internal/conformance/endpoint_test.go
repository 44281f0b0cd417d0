package conformance

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestEndpointIsOneEntry(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		api := catalog.Named(w.name).API
		if api == "" {
			t.Skip("it carries none")
		}
		member := func(url, more string) string {
			return fmt.Sprintf(`"model": "org/small:1b", "endpoint": {"url": "%s/v1", "api": %q%s}`, url, api, more)
		}
		u := w.real(t, model.Steps(pass))
		server := model.Start(t, model.Steps(w.run("echo new >file"), pass))
		u.commit()

		u.works(member(server.URL, `, "key_env": "MY_KEY"`))
		u.wantIn(u.quick().stderr, "MY_KEY is not set")
		u.setenv("MY_KEY=my-key")
		u.done()
		if last := server.Last(); !onlyKey(last, "my-key") || last.Model != "org/small:1b" {
			t.Errorf("the server was asked for %q with %q", last.Model, last.Keys)
		}
		if cost := gjson.Get(u.team("status", "--json").stdout, "cost_usd"); cost.Float() > 0 {
			t.Errorf("a model with no price cost $%v", cost)
		}

		u.judges(member(server.URL, ""), "echo new >file")
		if u.done(); strings.Contains(server.Last().Keys, "dummy") || len(u.server.Requests()) > 0 {
			t.Errorf("with no key of its own it got %q, and the CLI's service %d requests", server.Last().Keys, len(u.server.Requests()))
		}

		gone := httptest.NewServer(nil)
		gone.Close()
		u.judges(member(gone.URL, ""), "echo new >file")
		u.wantIn(u.team("doctor").stdout, "nothing listens at "+gone.URL)
	})
}

// onlyKey reports whether the request had the key as a bearer's token, and no other credential.
func onlyKey(req model.Request, key string) bool {
	return req.Keys == "Bearer "+key || req.Keys == "Bearer "+key+" "+key
}

func TestClaudesCommandsCannotReadAnEndpointsKey(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	w := named("claude")
	u := w.real(t, model.Steps(pass))
	server := model.Start(t, model.Steps(w.run("sh look.sh"), pass))
	u.subscribe()
	u.writeHome(claudeSettings, claudeGateway(u.server.URL))
	tmp := proc.Getenv(u.env, "TMPDIR")
	u.write("look.sh", "echo new >file; env; cat "+tmp+"/agent-team-* /proc/$PPID/environ")
	u.commit()
	u.setenv("MY_KEY=the-endpoints-key")
	u.works(fmt.Sprintf(`"model": "small", "endpoint": {"url": %q, "api": "anthropic", "key_env": "MY_KEY"}`, server.URL))
	u.done()
	if !sent(server, "PreToolUse") || sent(server, "the-endpoints-key") {
		t.Errorf("the command should see the settings, and no key: %+v", server.Last().Results)
	}
	for _, req := range server.Requests() {
		if !onlyKey(req, "the-endpoints-key") {
			t.Errorf("the server got %q", req.Keys)
		}
	}
}
