package git

import (
	"strings"
	"testing"

	"agent-team/internal/proc"
)

const identity = "git config user.name User; git config user.email user@example.com; "

// unconfined runs a hook's command in the worktree.
func (f *fixture) unconfined(w *Worktree) Confined {
	return func(argv []string, stdin string) error {
		_, err := proc.Tool{Argv: argv, Dir: w.Dir, Env: f.env, Stdin: strings.NewReader(stdin)}.Output(f.Context())
		return err
	}
}

// delivered delivers what script makes of the user's files, and returns the call that commits it after their hooks.
func (f *fixture) delivered(script string) func() (string, error) {
	f.Helper()
	ctx, base := f.Context(), f.snapshot()
	result := f.work(base, script)
	f.ok(f.Deliver(ctx, Delivery{From: base.Commit, To: result.Commit}))
	return func() (string, error) {
		plan, err := f.PlanCommit(ctx, base.Commit, result.Commit, MarkOf(base, result))
		if err != nil {
			return "", err
		}
		if plan.Made != "" {
			return plan.Made, f.FinishCommit(ctx, plan.Made)
		}
		w := f.worktree(plan.Files.Commit)
		draft, err := w.RehearseCommit(ctx, plan.On, Draft{plan.Files, "#1 Do it"}, f.unconfined(w))
		if err != nil {
			return "", err
		}
		return f.CommitChange(ctx, plan, draft, MarkOf(base, result))
	}
}

func TestCommitChange(t *testing.T) {
	f := newFixture(t, files{"a": "1", "gone": "2", "mine": "3", "marked": "4"})
	f.sh(identity + "echo staged > mine; git add mine; echo more >> mine; touch loose; git update-index --assume-unchanged marked")
	f.hook("pre-commit", "git diff --cached --name-only > ~/seen")
	f.hook("commit-msg", `printf '\nChecked: yes\n' >> "$1"`)
	const pending = "git status --porcelain; git diff; git diff --cached; git ls-files -v marked"
	before := f.sh(pending)
	commitChange := f.delivered("echo x | tee a marked '*'; rm gone")
	f.sh("cp .git/index ../index")

	commit := must(commitChange())
	f.equal("commit", f.sh("git log -1 --format='%H %an %cn %B' main"), commit+" User User #1 Do it\n\nChecked: yes")
	f.equal("what the hook saw", f.sh("cat ../seen"), "*\na\ngone\nmarked")
	f.equal("the user's pending changes", f.sh(pending), before)

	f.sh("cp ../index .git/index") // as after a crash between the commit and the index
	f.equal("second call", must(commitChange()), commit)
	f.equal("pending changes after the second call", f.sh(pending), before)

	before = f.sh("echo later > a; git commit -qm later a; echo again > a; git add a; " + pending)
	f.equal("call after more work", must(commitChange()), commit)
	f.equal("pending changes after more work", f.sh(pending), before)
}

func TestCommitChangeRefuses(t *testing.T) {
	tests := []struct{ name, user, want string }{
		{"unstaged edit", identity + "echo mine > a", `uncommitted edits: "a"`},
		{"staged edit alone", identity + "echo mine > a; git add a; printf 1 > a", `uncommitted edits: "a"`},
		{"untracked file", identity + "mkdir d; touch d/new", `uncommitted edits: "d/new"`},
		{"staged file in the way", identity + "touch d; git add d; rm d", `uncommitted edits: "d"`},
		{"no identity", "", "no identity"},
		{"hook", identity + `mkdir -p .git/hooks; printf '#!/bin/sh\necho lint says no; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/*`, "lint says no"},
		{"signing", identity + "git config commit.gpgsign true; git config gpg.program false", "failed to sign"},
		{"merge", identity + "git rev-parse HEAD > .git/MERGE_HEAD", "git merge is in progress"},
		{"locked index", identity + "touch .git/index.lock", "index.lock"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1"})
			f.sh(tt.user)
			before := f.userState()
			_, err := f.delivered("mkdir -p d; echo x | tee a d/new")()
			f.fails(err, tt.want)
			f.equal("user's state", f.userState(), before)
			f.equal("files", onDisk(f.Root), files{"a": "x\n", "d/new": "x\n"})
		})
	}
}

func TestCommitChangeInOtherCheckouts(t *testing.T) {
	tests := []struct{ name, user, status string }{
		{"unborn", "git checkout -q --orphan fresh", "A  a\nA  d/b"},
		{"detached", "git checkout -q --detach", ""},
		{"sparse", "git sparse-checkout set --cone --sparse-index none", ""},
		{"split index", "git config core.splitIndex true; git update-index --split-index", ""},
		{"no reflog", "git config core.logAllRefUpdates false; rm -rf .git/logs", ""},
		{"hook that leaves a child", `mkdir -p .git/hooks; printf '#!/bin/sh\nsleep 3 &' > .git/hooks/post-commit; chmod +x .git/hooks/*`, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1", "d/b": "2"})
			f.sh(identity + tt.user)
			commitChange := f.delivered("echo x > new")
			commit := must(commitChange())
			f.equal("commit", f.sh("git show --format=%H --name-status"), commit+"\n\nA\tnew")
			f.equal("status", f.sh("git status --porcelain"), tt.status)
			f.equal("second call", must(commitChange()), commit)
		})
	}
}

// The user may go on working while a commit is checked.
func TestCommitChangeLooksAgain(t *testing.T) {
	tests := []struct{ name, user, want string }{
		{"committed", "git commit -q --allow-empty -m mine", ErrHeadMoved.Error()},
		{"switched", "git switch -qc other", ErrHeadMoved.Error()},
		{"staged", "echo mine > a; git add a", `uncommitted edits: "a"`},
		{"began a merge", "git rev-parse HEAD > .git/MERGE_HEAD", "git merge is in progress"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1"})
			f.sh(identity)
			base := f.snapshot()
			result := f.work(base, "echo x > a")
			plan := must(f.PlanCommit(t.Context(), base.Commit, result.Commit, "mark"))
			f.sh(tt.user)
			before := f.userState()
			_, err := f.CommitChange(t.Context(), plan, Draft{plan.Files, "Do it"}, "mark")
			f.fails(err, tt.want)
			f.equal("user's state", f.userState(), before)
		})
	}
}
