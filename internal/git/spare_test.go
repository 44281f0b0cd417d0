package git

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestASpareBecomesAnyWorktree(t *testing.T) {
	f := newFixture(t, files{"a": "1", "d/b": "2"})
	ctx, base := t.Context(), f.snapshot()
	f.sh("rm -r d; printf 3 > c")
	for commit, want := range map[Snapshot]files{base: {"a": "1", "d/b": "2"}, f.snapshot(): {"a": "1", "c": "3"}} {
		dir := t.TempDir()
		spare, w := f.Spare(filepath.Join(dir, "spare"), base.Commit), f.Worktree(filepath.Join(dir, "w"))
		f.ok(spare.Fill(ctx))
		f.ok(w.CreateFrom(ctx, spare, commit.Commit))
		f.ok(spare.Remove())
		f.equal("files", onDisk(w.Dir), want)
		f.equal("beside it", f.shIn(dir, "LC_ALL=C ls -A"), ".w.state\nw")
		f.equal("member's view", f.shIn(w.Dir, "git rev-parse HEAD; git status --porcelain"), commit.Commit)
		f.equal("snapshot", must(w.Snapshot(ctx, commit, "none")), commit)
	}
}

// Only the index's date makes git reread such a file, so dating the index anew would lose the edit.
func TestAnEditInTheSecondOfTheCheckoutIsSeen(t *testing.T) {
	f := newFixture(t, files{"a": "1", "b": "2"})
	ctx, base := t.Context(), f.snapshot()
	w, second := f.worktree(base.Commit), time.Now().Add(-time.Hour)
	w.files.git = w.files.git.config("core.trustCtime=false") // the one time that a test cannot set
	edit := func(text string) {
		write(w.Dir, files{"a": text})
		f.ok(os.Chtimes(filepath.Join(w.Dir, "a"), second, second))
	}
	checkOut := func(text string) {
		edit(text)
		f.ok(w.files.git.addFiles(ctx, []string{"a"}))
		f.ok(os.Chtimes(w.files.index, second, second))
	}

	checkOut("1")
	edit("x")
	f.equal("snapshot", f.stored(must(w.Snapshot(ctx, base, "work"))), files{"a": "x", "b": "2"})

	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	checkOut("1")
	edit("y")
	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	f.equal("after a reset", onDisk(w.Dir), files{"a": "1", "b": "2"})
}
