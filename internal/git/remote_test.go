package git

import (
	"errors"
	"testing"
)

func TestPushRunsTheHookAndNeverForces(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git; git commit -q --allow-empty -m second")
	ctx, first, second := t.Context(), f.sh("git rev-parse HEAD~"), f.sh("git rev-parse HEAD")
	f.ok(f.Push(ctx, "origin", second, "fix"))
	f.equal("the remote's branch", must(f.RemoteBranch(ctx, "origin", "fix")), second)
	if err := f.Push(ctx, "origin", first, "fix"); !errors.Is(err, ErrBehind) {
		t.Errorf("pushing an older commit gave %v, want ErrBehind", err)
	}
	f.hook("pre-push", "echo not today >&2; exit 1")
	f.fails(f.Push(ctx, "origin", second, "other"), "git push: not today")
}
