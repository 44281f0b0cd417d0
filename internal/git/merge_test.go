package git

import (
	"strings"
	"testing"
)

func TestMerge(t *testing.T) {
	f := newFixture(t, files{"a": "1\n", "b": "2\n"})
	ctx, base := t.Context(), f.snapshot()
	ours, theirs := f.work(base, "echo x > a"), f.work(base, "echo y > b")
	merged := must(f.Merge(ctx, ours.Commit, theirs.Commit))
	f.equal("files", f.stored(merged.Snapshot), files{"a": "x\n", "b": "y\n"})
	f.equal("clean", merged, Merge{Snapshot: merged.Snapshot})
	f.equal("parents", f.sh("git log -1 --format=%P "+merged.Commit), ours.Commit+" "+theirs.Commit)
	f.equal("ahead", must(f.Merge(ctx, ours.Commit, base.Commit)), Merge{Snapshot: ours})
	f.equal("behind", must(f.Merge(ctx, base.Commit, ours.Commit)), Merge{Snapshot: ours})

	_, err := f.Merge(ctx, ours.Commit, must(f.CommitTree(ctx, base.Tree, "root")).Commit)
	f.fails(err, "unrelated histories")
	_, err = f.merge(ctx, ours.Commit, "absent", "x")
	f.fails(err, "absent")
}

func TestMergeConflicts(t *testing.T) {
	f := newFixture(t, files{"é a": "1\n", "gone": "2\n", "doc": "Title\n=======\n"})
	ctx, base := t.Context(), f.snapshot()
	merged := must(f.Merge(ctx, f.work(base, "echo x > 'é a'; rm gone").Commit, f.work(base, "echo y | tee 'é a' gone").Commit))
	f.equal("conflicts", merged.Conflicts, []string{"gone", "é a"})
	if !strings.Contains(merged.Messages, "modify/delete") || !strings.Contains(merged.Messages, "Merge conflict in é a") {
		t.Errorf("messages: %q", merged.Messages)
	}
	f.equal("markers", must(f.Unresolved(ctx, merged.Commit, []string{"absent", "doc", "gone", "é a"})), []string{"é a"})
	resolved := f.work(merged.Snapshot, "echo z > 'é a'")
	f.equal("resolved", must(f.Unresolved(ctx, resolved.Commit, merged.Conflicts)), []string(nil))
}

func TestMergeConflictOverAFolderNamesAPath(t *testing.T) {
	f := newFixture(t, files{"d/a": "first\n", "d/b": "second\n"})
	base := f.snapshot()
	merged := must(f.Merge(t.Context(), f.work(base, "mkdir x y; mv d/a x; mv d/b y").Commit, f.work(base, "echo n > d/new").Commit))
	f.equal("conflicts", merged.Conflicts, []string{"d"})
}

func TestReplayTakesBackAChangeAndKeepsLaterEdits(t *testing.T) {
	f := newFixture(t, files{"a": "1\n2\n3\n4\n5\n"})
	ctx, base := t.Context(), f.snapshot()
	result := f.work(base, `printf 'run\n2\n3\n4\n5\n' > a; touch new`)
	write(f.Root, files{"a": "run\n2\n3\n4\nlater\n", "new": "", "mine": "m"})
	now := must(f.Snapshot(ctx, "")) // shares no history with the others
	undone := must(f.Replay(ctx, now.Commit, result.Commit, base.Commit))
	f.equal("files", f.stored(undone.Snapshot), files{"a": "1\n2\n3\n4\nlater\n", "mine": "m"})
	f.equal("parent", f.sh("git log -1 --format=%P "+undone.Commit), now.Commit)

	edited := f.work(result, "echo rewritten > a")
	f.equal("conflicts", must(f.Replay(ctx, edited.Commit, result.Commit, base.Commit)).Conflicts, []string{"a"})
}
