package conformance

import (
	"fmt"
	"net/http/httputil"
	"net/url"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// TestMain lets this binary prove that connections can be limited.
func TestMain(m *testing.M) {
	proc.Main()
	m.Run()
}

func TestAgentUnderAListReachesItsServiceAndItsCommandsOnlyTheList(t *testing.T) {
	testkit.NeedHostList(t)
	each(t, func(t *testing.T, w wrapper) {
		listed, other := testkit.Faraway(t, nil), testkit.Faraway(t, nil)
		fetch := fmt.Sprintf("%[1]s -s %[2]s >listed.txt; %[1]s -s %[3]s >proxied.txt; "+
			"%[1]s -s --noproxy '*' %[3]s; echo $? >direct.txt",
			testkit.Tool(t, "curl"), listed, other)
		u := w.real(t, byPrompt(map[string][]model.Response{"FETCH": {w.run(fetch)}}))
		local, err := url.Parse(u.server.URL)
		if err != nil {
			t.Fatal(err)
		}
		service := testkit.Faraway(t, httputil.NewSingleHostReverseProxy(local))
		u.setenv(w.connect(t, &model.Server{URL: "http://" + service}, u.home)...)
		u.writeHome(rosterFile, fmt.Sprintf(`{"rules": {"network": [%q]}}`, listed))

		u.ask("--confine", "-w", "FETCH")
		u.wantIn(u.read("listed.txt"), "reached")
		u.wantIn(u.read("proxied.txt"), other+" is not on the network's list")
		if code := u.read("direct.txt"); code != "7" {
			t.Errorf("without the proxy curl exited with %q, and not as it does when it cannot connect", code)
		}
	})
}

func TestTheHostsOfClaudeCodesOwnSandboxOutliveIt(t *testing.T) {
	testkit.NeedHostList(t)
	t.Parallel()
	listed, other := testkit.Faraway(t, nil), testkit.Faraway(t, nil)
	fetch := fmt.Sprintf("%[1]s -s %[2]s >listed.txt; %[1]s -s %[3]s >other.txt", testkit.Tool(t, "curl"), listed, other)
	w := named("claude")
	u := w.real(t, model.Steps(w.run(fetch), model.Say("ok")))
	u.writeHome(claudeSettings, fmt.Sprintf(`{"sandbox": {"enabled": true, "network": {"allowedDomains": [%q]}}}`, listed))
	u.ask("--confine", "-w", "hi")
	u.wantIn(u.read("listed.txt"), "reached")
	u.wantIn(u.read("other.txt"), other+" is not on the network's list")
}
