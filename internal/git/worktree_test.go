package git

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestWorktreeSurvivesItsMember(t *testing.T) {
	const admin = `"$(git rev-parse --git-dir)"`
	tests := []struct {
		name, script string
		extra        files
	}{
		{name: "plain edits"},
		{name: "committed on a branch", script: "git checkout -qb side; git add a; git commit -qm x"},
		{name: "stashed", script: "git stash -q; git stash apply -q"},
		{name: "hid an edit", script: "git update-index --assume-unchanged a"},
		{name: "broke the index", script: "d=" + admin + `; echo junk > "$d/index"; touch "$d/index.lock" "$d/MERGE_HEAD"`},
		{name: "linked the index to the user's", script: "ln -sf ../../index " + admin + "/index"},
		{name: "emptied commondir", script: ": > " + admin + "/commondir"},
		{name: "deleted the admin folder", script: "rm -r " + admin},
		{name: "deleted .git", script: "rm .git"},
		{name: "replaced .git", script: "rm .git; git init -q"},
		{name: "read-only folder", script: "mkdir ro; printf r > ro/f; chmod a-w ro", extra: files{"ro/f": "r"}},
		{name: "engine killed", script: `for s in ../.*.state; do touch "$s/index.lock"; done`},
		{name: "engine's index torn", script: `for s in ../.*.state; do : > "$s/index"; done`},
		{
			name:   "nested repositories",
			script: "git init -q x; printf 1 > x/:f; git init -q x/y; cd x/y; printf 2 > f; git add f; git commit -qm f; touch skip.log",
			extra:  files{"x/:f": "1", "x/y/f": "2"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			initial := files{"a": "1", "gone": "2", ".gitignore": "*.log", "tracked.log": "3"}
			f := newFixture(t, initial)
			ctx, base := t.Context(), f.snapshot()
			w := f.worktree(base.Commit)
			write(w.Dir, files{"a": "x", "new": "n", "tracked.log": "t", "build.log": "", ".team/run/SPEC.md": ""})
			f.shIn(w.Dir, "rm gone; "+tt.script)
			before := f.userState()

			result := must(w.Snapshot(ctx, base, "work"))
			want := files{"a": "x", "new": "n", ".gitignore": "*.log", "tracked.log": "t"}
			maps.Copy(want, tt.extra)
			f.equal("snapshot", f.stored(result), want)
			f.equal("unchanged", must(w.Snapshot(ctx, result, "again")), result)

			f.ok(w.Reset(ctx, base.Commit, base.Commit))
			got := onDisk(w.Dir)
			delete(got, "x/y/skip.log")
			maps.Copy(initial, files{"build.log": "", ".team/run/SPEC.md": ""})
			f.equal("files after reset", got, initial)
			f.equal("member's view", f.shIn(w.Dir, "git status --porcelain -b -uno"), "## HEAD (no branch)")
			f.equal("user's state", f.userState(), before)
		})
	}
}

func TestResetShowsTheWorkSoFar(t *testing.T) {
	f := newFixture(t, files{"a": "1", "gone": "2", "src/b": "3", ".gitignore": "*.log"})
	base := f.snapshot()
	result := f.work(base, "echo x | tee a new; rm gone")
	w := f.worktree(base.Commit)
	f.sh("git rev-parse HEAD > .git/MERGE_HEAD")
	f.shIn(w.Dir, `mkdir -p empty/deep out/deep .team/run .team/other; touch out/deep/keep.log out/deep/junk .team/x.log .team/run/SPEC.md
		mv src moved; ln -s moved src; echo hidden >> .gitignore; touch hidden; mkdir own; echo junk > own/.gitignore; touch own/junk; git init -q inner`)
	f.ok(w.Reset(t.Context(), result.Commit, base.Commit))
	f.equal("files", strings.Fields(f.shIn(w.Dir, "find * .team | LC_ALL=C sort")), []string{
		".team", ".team/run", ".team/run/SPEC.md", ".team/x.log", "a", "new", "out", "out/deep", "out/deep/keep.log", "src", "src/b",
	})
	f.equal("member's diff", f.shIn(w.Dir, "git rev-parse HEAD; git diff --name-status"), base.Commit+"\nM\ta\nD\tgone\nA\tnew")
	f.sh("test -e .git/MERGE_HEAD")
}

func TestExcludeAndScrub(t *testing.T) {
	f := newFixture(t, files{"lock": "1", "src/a": "2", ".gitignore": ".env"})
	ctx, base := t.Context(), f.snapshot()
	w := f.worktree(base.Commit)
	write(w.Dir, files{"lock": "setup", ".env": "secret", "node_modules/x": "", "src/gen *": "", ".team/run/SPEC.md": ""})
	f.ok(w.Exclude(ctx, base.Commit))
	f.equal("after setup", must(w.Snapshot(ctx, base, "none")), base)

	w = f.Worktree(w.Dir) // as after a restart
	write(w.Dir, files{".gitignore": "", "node_modules/y": "", "src/gen 2": "mine", ".team/team.json": "{}"})
	f.equal("snapshot", f.stored(must(w.Snapshot(ctx, base, "work"))),
		files{"lock": "1", "src/a": "2", ".gitignore": "", "src/gen 2": "mine", ".team/team.json": "{}"})

	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	want := files{"lock": "1", "src/a": "2", ".gitignore": ".env", ".team/run/SPEC.md": ""}
	reset := files{".env": "secret", "node_modules/x": "", "node_modules/y": "", "src/gen *": ""}
	maps.Copy(reset, want)
	f.equal("after reset", onDisk(w.Dir), reset)
	f.ok(w.Scrub(ctx))
	f.equal("after scrub", onDisk(w.Dir), want)

	f.sh("mkdir node_modules; touch node_modules/x; git add -A; git commit -qm dependencies")
	tracked := f.snapshot()
	f.ok(w.Reset(ctx, tracked.Commit, tracked.Commit))
	write(w.Dir, files{"node_modules/x": "edit"})
	f.equal("an excluded path that became tracked", f.stored(must(w.Snapshot(ctx, tracked, "work")))["node_modules/x"], "edit")
}

func TestCreateIsFullAndRunsNoHook(t *testing.T) {
	f := newFixture(t, files{"a": "1", "d/b": "2"})
	f.sh("git sparse-checkout set --cone --sparse-index none")
	for _, name := range []string{"post-checkout", "post-index-change", "reference-transaction"} {
		f.hook(name, `touch "$HOME/ran"; exit 1`)
	}
	base := f.snapshot()
	w := f.worktree(base.Commit)
	f.equal("files", onDisk(w.Dir), files{"a": "1", "d/b": "2"})
	f.equal("snapshot", must(w.Snapshot(t.Context(), base, "none")), base)
	f.sh(`test ! -e "$HOME/ran"; git fsck`)
	f.equal("member's view", f.shIn(w.Dir, "git rev-parse --absolute-git-dir; git status --porcelain"), w.AdminDir())
}

func TestCreateAndRemove(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	ctx, base := t.Context(), f.snapshot()
	f.sh("git worktree add -q ../unplugged; rm -r ../unplugged")
	list := f.sh("git worktree list")
	w := f.Worktree(filepath.Join(t.TempDir(), "w"))

	write(w.Dir, files{"theirs": ""})
	f.fails(w.Create(ctx, base.Commit), "not one of our worktrees")
	f.fails(w.Remove(ctx), "not one of our worktrees")
	f.shIn(w.Dir, "rm theirs")

	f.fails(w.Create(ctx, "absent"), "absent")
	write(w.Dir, files{"half": ""})
	f.equal("a half-made one exists", w.Exists(), false)
	_, err := w.Snapshot(ctx, base, "work")
	f.fails(err, "does not exist")
	f.ok(w.Create(ctx, base.Commit))
	f.equal("a repaired one exists", w.Exists(), true)
	f.equal("files", onDisk(w.Dir), files{"a": "1"})

	for _, script := range []string{"mkdir -p w/ro/deep; chmod -R a-w w/ro", "rm -r w .w.state"} {
		f.ok(w.Create(ctx, base.Commit))
		f.shIn(filepath.Dir(w.Dir), script)
		f.ok(w.Remove(ctx))
		f.ok(w.Remove(ctx))
		f.equal("left behind", f.shIn(filepath.Dir(w.Dir), "ls -A"), "")
		f.equal("worktrees", f.sh("git worktree list"), list)
	}
}

func TestManyWorktreesAtOnce(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	ctx, base := t.Context(), f.snapshot()
	var group errgroup.Group
	for i := range 32 {
		w := f.Worktree(filepath.Join(t.TempDir(), "same name"))
		group.Go(func() error {
			if err := w.Create(ctx, base.Commit); err != nil {
				return err
			}
			write(w.Dir, files{"a": fmt.Sprint("edit ", i)})
			result, err := w.Snapshot(ctx, base, "work")
			if err == nil {
				_, err = f.SetBranch(ctx, fmt.Sprint("team/", i), result.Commit, "")
			}
			if err != nil {
				return err
			}
			return w.Remove(ctx)
		})
	}
	f.ok(group.Wait())
	f.equal("distinct results", f.sh("git log --branches='team/*' --no-walk --format=%T | sort -u | grep -c ."), "32")
}

func TestSnapshotThatCannotBeStoredLosesNothing(t *testing.T) {
	f := newFixture(t, files{"a": "1", ".gitattributes": "a filter=broken"})
	base := f.snapshot()
	w := f.worktree(base.Commit)
	write(w.Dir, files{"a": "edit", "new": "n"})
	f.sh("git config filter.broken.clean 'echo No space left on device >&2; false'; git config filter.broken.required true")
	_, err := w.Snapshot(t.Context(), base, "work")
	f.fails(err, "No space left on device")
	f.sh("git config --remove-section filter.broken")
	f.equal("second try", f.stored(must(w.Snapshot(t.Context(), base, "work"))),
		files{"a": "edit", "new": "n", ".gitattributes": "a filter=broken"})
}

func TestResetDropsAFileThatBecameAFolder(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	ctx, base := t.Context(), f.snapshot()
	w := f.worktree(base.Commit)
	write(w.Dir, files{"x": "2"})
	must(w.Snapshot(ctx, base, "work"))
	f.shIn(w.Dir, "rm x; mkdir x; touch x/y")
	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	f.equal("files", onDisk(w.Dir), files{"a": "1"})
}

func TestWorktreeHoldsWhatAPushWouldSend(t *testing.T) {
	f := newFixture(t, files{"a": "real"})
	f.sh("git replace HEAD:a $(printf stand-in | git hash-object -w --stdin)")
	f.equal("files", onDisk(f.worktree(f.snapshot().Commit).Dir), files{"a": "real"})
}
