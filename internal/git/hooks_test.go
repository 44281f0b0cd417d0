package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// withHooks runs the test for each way to give git a hook. Each hook is the script, with its event in $event.
func withHooks(t *testing.T, events []string, script string, test func(f *fixture)) {
	ways := map[string]func(f *fixture, event, text string){
		"in the folder": func(f *fixture, event, text string) { f.hook(event, text) },
		"with no interpreter": func(f *fixture, event, text string) {
			f.hook(event, text)
			write(f.Root, files{".git/hooks/" + event: text})
			f.sh("chmod +x .git/hooks/*")
		},
		"in the settings": func(f *fixture, event, text string) {
			if !strings.Contains(f.sh("git hook -h 2>&1 || true"), "git hook list") {
				f.Skip("this git has no hooks in its settings")
			}
			write(f.CommonDir, files{event: text})
			const name = `git config hook.my-%[1]s.event %[1]s; git config hook.my-%[1]s.command "sh '$PWD/.git/%[1]s'"`
			f.sh(fmt.Sprintf(name, event))
		},
	}
	for name, install := range ways {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1"})
			f.sh(identity + `git init -q --bare ../remote.git; git remote add origin ../elsewhere.git
				git remote set-url --push origin ../remote.git`)
			for _, event := range events {
				install(f, event, "event="+event+"\n"+script+"\n")
			}
			f.Repo = must(Open(t.Context(), f.Root, f.env))
			f.equal("has a hook", must(f.HasHook(t.Context(), events...)), true)
			test(f)
		})
	}
}

func TestNoCommandRunsAHook(t *testing.T) {
	others := []string{PushHook, "reference-transaction", "post-index-change", "post-checkout"}
	events := slices.Concat(CommitHooks, others)
	withHooks(t, events, `echo $event >> ~/ran`, func(f *fixture) {
		ctx, base := f.Context(), f.snapshot()
		result := f.work(base, "echo x > a")
		f.ok(f.Deliver(ctx, Delivery{From: base.Commit, To: result.Commit}))
		plan := must(f.PlanCommit(ctx, base.Commit, result.Commit, "mark"))
		commit := must(f.CommitChange(ctx, plan, Draft{plan.Files, "Do it"}, "mark"))
		f.ok(f.MoveBranch(ctx, "fix", commit, ""))
		must(f.CommitOn(ctx, "fix", commit, commit, Draft{base, "Undo it"}))
		f.ok(f.Push(ctx, must(f.PlanPush(ctx, must(f.Resolve(ctx, "fix")), "origin", "fix"))))
		must(f.Fetch(ctx, "../remote.git", "refs/heads/fix"))
		f.equal("hooks that ran", f.sh("touch ~/ran; cat ~/ran"), "")
	})
}

func TestThePushHookIsToldWhatGitTellsIt(t *testing.T) {
	const tell = `{ echo "$@"; cat; git symbolic-ref HEAD; git rev-parse HEAD; } > ~/told; test ! -e ~/refuse`
	withHooks(t, []string{PushHook}, tell, func(f *fixture) {
		rehearse := func(ctx context.Context) error {
			push := must(f.PlanPush(ctx, must(f.Resolve(ctx, "HEAD")), "origin", "main"))
			w := f.worktree(push.Files.Commit)
			return w.RehearsePush(ctx, push, f.unconfined(w))
		}
		for _, push := range []string{"first", "second"} {
			f.sh("git commit -q --allow-empty -m " + push)
			f.ok(rehearse(f.Context()))
			f.equal("at the "+push+" push", f.sh("cat ~/told; rm ~/told"), f.sh("git push -q origin main; cat ~/told"))
		}
		f.sh("git commit -q --allow-empty -m third; touch ~/refuse")
		f.fails(rehearse(f.Context()), ErrPushRefused.Error())
	})
}

func TestThePushHookIsToldNoLogin(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:dummy@example.com/a.git": "https://example.com/a.git",
		"https://dummy@example.com/a.git":    "https://example.com/a.git",
		"ssh://git@example.com/a.git":        "ssh://git@example.com/a.git",
		"git@example.com:a.git":              "git@example.com:a.git",
	} {
		if got := strings.Join(PlannedPush{Remote: url, url: url}.publicArgs(), " "); got != want+" "+want {
			t.Errorf("for %s the hook is told %s", url, got)
		}
	}
}
