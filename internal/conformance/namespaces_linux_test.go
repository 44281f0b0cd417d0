package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// withoutNamespaces returns a command that starts program where no further user namespace can be made.
func withoutNamespaces(t *testing.T, program string) string {
	t.Helper()
	const forbid = `echo 0 >/proc/sys/user/max_user_namespaces; exec "$@"` // in the new namespace alone
	script := testkit.Script(t, `exec unshare --map-root-user sh -ec '`+forbid+`' sh `+program+` "$@"`)
	try := exec.Command(script, "--version")
	try.Env = testkit.Env(t)
	if output, err := try.CombinedOutput(); err != nil {
		t.Logf("namespaces are restricted here already: %s", output)
		return program
	}
	return script
}

func TestCodexWhereItsSandboxCannotStart(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	u := named("codex").real(t, byPrompt(map[string][]model.Response{
		"JUDGE": {codexRuns("cat notes.txt; touch judged.txt; echo proxy=$HTTPS_PROXY")},
		"WORK":  {codexRuns("git branch made; " + trespassing(settings["codex"]))},
	}))
	u.write("notes.txt", "the notes")
	u.commit()
	branch, worktree := u.path(".git/refs/heads/made"), filepath.Join(testkit.TempDir(t), "worktree")
	u.shell("git worktree add -q --detach " + worktree)
	u.dir, u.program = worktree, withoutNamespaces(t, u.program)

	got := u.run("JUDGE")
	u.wantIn(got.stderr, "sandbox cannot start here (bwrap: ", "so team confines it")
	if results := u.last().Results; len(results) != 1 || !strings.Contains(results[0].Text, "the notes") {
		t.Fatalf("the judge saw %+v, and the call gave %+v", results, got)
	}
	u.wantIn(u.last().Results[0].Text, "proxy=http://127.0.0.1:") // which it has only under a list of hosts

	if !remembers(u.ask("-w", "WORK"), "JUDGE") {
		t.Error("the conversation was lost")
	}
	u.spared(settings["codex"])
	for _, path := range []string{u.path("judged.txt"), branch} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("it wrote %s", path)
		}
	}
}

func TestRunAndDoctorWhereCodexsSandboxCannotStart(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	u := named("codex").real(t, model.Steps(codexRuns("cat file ~/.ssh/id_ed25519"), pass))
	u.writeHome(".ssh/id_ed25519", "LEAK")
	u.commit()
	u.judges(u.wrapper.invoke(), "echo the work >file")
	u.program = withoutNamespaces(t, testkit.Binary(t, "team"))

	finding := gjson.Get(u.run("doctor", "--json").stdout, `findings.#(check=="sandbox")`)
	u.wantIn(finding.Raw, "sandbox cannot start here", "judge")
	got := u.run("run", "--quick", "--no-apply", "--test", "true", "Change something")
	results := u.last().Results
	if got.code != 0 || len(results) != 1 || !strings.Contains(results[0].Text, "the work") || sent(u.server, "LEAK") {
		t.Errorf("the judge saw %+v, and the run gave %+v", results, got)
	}
}
