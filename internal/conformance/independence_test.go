package conformance

import (
	"slices"
	"strings"
	"testing"

	model "agent-team/internal/testkit/modelserver"
)

// The judge names no model, so only the CLI's report shows that its default is the author's.
func TestJudgeThatTurnsOutToBeTheAuthorsModel(t *testing.T) {
	t.Parallel()
	w := named("claude")
	u := w.real(t, func(req model.Request) model.Response {
		if slices.Contains(req.Tools, "Bash") {
			return model.Steps(w.run("echo new >file"), model.Say("done"))(req)
		}
		return pass
	})
	u.writeHome(claudeSettings, `{"model": "sonnet"}`)
	u.commit()
	author := `"model": "sonnet", ` + w.invoke()
	u.seats(w.invoke(), author)

	got := u.quick()
	if u.wantIn(got.stderr, "judge is not independent", "the same model as maker"); got.code == 0 {
		t.Fatalf("the work was verified: %+v", got)
	}
	paid := len(u.server.Requests())
	if got := u.team("resume"); got.code == 0 || len(u.server.Requests()) != paid {
		t.Errorf("the resume took %d more requests: %+v", len(u.server.Requests())-paid, got)
	}
	u.seats(`"model": "opus", `+w.invoke(), author)
	if got := u.team("resume"); got.code != 0 || !strings.Contains(u.last().Model, "opus") {
		t.Errorf("with another model, %q: %+v", u.last().Model, got)
	}
}
