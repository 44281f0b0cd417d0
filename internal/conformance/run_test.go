package conformance

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const rosterFile = "agent-team/team.json"

var pass = model.Say("VERDICT: pass")

// invoke is how a roster reaches the wrapper's CLI.
func (w wrapper) invoke() string {
	if len(w.flags) > 0 {
		return fmt.Sprintf(`"invoke": {"method": "%s-ask", "agent": %q}`, w.name, w.flags[1])
	}
	return fmt.Sprintf(`"invoke": {"method": "%s-ask"}`, w.name)
}

// shell runs commands in the user's directory.
func (u *user) shell(commands string) {
	u.t.Helper()
	cmd := exec.Command("sh", "-ec", commands)
	cmd.Dir, cmd.Env = u.dir, u.env
	if got := u.finish(cmd); got.code != 0 {
		u.t.Fatalf("%s: %+v", commands, got)
	}
}

// commit makes the user's directory a project with all that is in it.
func (u *user) commit() {
	u.t.Helper()
	u.shell("git init -q; touch README; git add -A; git -c user.name=U -c user.email=u@example.com commit -qm start")
}

func (u *user) team(args ...string) outcome {
	u.t.Helper()
	cmd := exec.Command(testkit.Binary(u.t, "team"), args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return u.finish(cmd)
}

// judges writes a roster whose only judge is the member with these keys. Its executor is a script that runs work.
func (u *user) judges(member, work string) {
	u.seats(member, fmt.Sprintf(`"invoke": {"worker": "%s <channel>", "consult": "false <channel>"}`, testkit.Script(u.t, work+"\necho done")))
}

// works writes a roster whose only executor is the member with these keys. Its judge is a script that passes all.
func (u *user) works(member string) {
	u.seats(fmt.Sprintf(`"invoke": {"consult": "%s <channel>"}`, testkit.Script(u.t, "echo VERDICT: pass")), member)
}

func (u *user) seats(judge, executor string) {
	u.writeHome(rosterFile, `{"members": [{"name": "judge", `+judge+`}, {"name": "maker", `+executor+`}],
		"assignment": {"executor": "maker", "verifier": "judge"}}`)
}

func (u *user) quick() outcome {
	u.t.Helper()
	return u.team("run", "--quick", "--no-apply", "--test", "true", "Change something")
}

// done makes a quick run that must be verified, and returns what it said on the way.
func (u *user) done() string {
	u.t.Helper()
	got := u.quick()
	if got.code != 0 {
		u.t.Fatalf("the run: %+v", got)
	}
	return got.stderr
}

// sent reports whether any request has held text.
func sent(server *model.Server, text string) bool {
	return slices.ContainsFunc(server.Requests(), func(req model.Request) bool { return strings.Contains(req.Body, text) })
}

func (u *user) wantIn(text string, phrases ...string) {
	u.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			u.t.Errorf("no %q in:\n%.3000s", phrase, text)
		}
	}
}
