package git

import (
	"errors"
	"testing"
)

func TestPushNeverForces(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.sh("git init -q --bare ../remote.git; git remote add origin ../remote.git; git commit -q --allow-empty -m second")
	ctx := t.Context()
	first, second := must(f.Resolve(ctx, "HEAD~")), must(f.Resolve(ctx, "HEAD"))
	overtaken := must(f.PlanPush(ctx, first, "origin", "fix"))
	f.ok(f.Push(ctx, must(f.PlanPush(ctx, second, "origin", "fix"))))
	f.equal("the remote's branch", must(f.RemoteBranch(ctx, "origin", "fix")), second.Commit)
	_, planned := f.PlanPush(ctx, first, "origin", "fix")
	if pushed := f.Push(ctx, overtaken); !errors.Is(pushed, ErrBehind) || !errors.Is(planned, ErrBehind) {
		t.Errorf("planning and pushing an older commit gave %v and %v, want ErrBehind", planned, pushed)
	}
}
