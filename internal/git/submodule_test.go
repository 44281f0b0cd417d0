package git

import "testing"

// withSubmodules gives the project lib, which holds inner, and absent, which is not initialised.
func withSubmodules(t *testing.T) *fixture {
	f := newFixture(t, files{"a": "1", ".gitignore": "*.o"})
	f.sh(`git clone -q . ../inner; git clone -q . ../lib
		(cd ../lib; git submodule -q add "$HOME/inner" inner; git commit -qm inner)
		git submodule -q add "$HOME/lib" 'my lib'; git submodule -q add "$HOME/inner" absent; git commit -qm lib
		git submodule -q update --init --recursive; git submodule -q deinit -f absent; rm -rf ../lib`)
	return f
}

func TestSubmodulesAreFilledAndWatched(t *testing.T) {
	f := withSubmodules(t)
	ctx, base, before := t.Context(), f.snapshot(), f.userState()
	w := f.worktree(base.Commit)
	filled := onDisk(f.Root)
	f.equal("files", onDisk(w.Dir), filled)
	f.equal("member's view", f.shIn(w.Dir, "git submodule update 'my lib'; touch 'my lib/a'; git status --porcelain"), "")
	f.equal("stranded at first", must(w.Stranded(ctx)), []string(nil))

	f.shIn(w.Dir, `touch absent/new; cd 'my lib'; echo x | tee a new inner/a x.o; git commit -qm x a
		git config core.fsmonitor 'touch "$HOME/ran"'`)
	f.equal("snapshot", must(w.Snapshot(ctx, base, "work")), base)
	f.equal("stranded", must(w.Stranded(ctx)), []string{"absent/new", "my lib/a", "my lib/inner/a", "my lib/new"})
	f.ok(w.Reset(ctx, base.Commit, "HEAD~"))
	f.ok(w.Scrub(ctx))
	f.equal("files after reset", onDisk(w.Dir), filled)
	f.sh(`test ! -e "$HOME/ran"`)

	f.shIn(w.Dir, "rm -rf 'my lib'; ln -s \"$HOME/inner\" 'my lib'")
	f.equal("stranded after replacing it", must(w.Stranded(ctx)), []string{"my lib"})
	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	f.equal("files after the second reset", onDisk(w.Dir), filled)

	f.ok(w.Remove(ctx))
	f.equal("user's state", f.userState(), before)
	f.equal("user's status", f.sh("git status --porcelain"), "")
}

func TestSubmoduleThatSetupFetched(t *testing.T) {
	f := withSubmodules(t)
	ctx, base := t.Context(), f.snapshot()
	w := f.worktree(base.Commit)
	f.shIn(w.Dir, "git submodule -q update --init absent; touch 'my lib/generated'")
	f.ok(w.Exclude(ctx, base.Commit))
	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	f.equal("still usable", f.shIn(w.Dir, "test -e 'my lib/generated'; cd absent; git status --porcelain; cat a"), "1")
	f.equal("stranded after setup", must(w.Stranded(ctx)), []string(nil))
	f.shIn(w.Dir, "echo x > absent/a; touch -t 203701010000 absent/a")
	f.equal("stranded", must(w.Stranded(ctx)), []string{"absent/a"})
}

func TestSnapshotTakesTheUsersSubmoduleCommit(t *testing.T) {
	f := withSubmodules(t)
	old := f.snapshot()
	f.sh("cd 'my lib'; printf 2 > a; git commit -qam 2")
	moved := f.snapshot()
	f.equal("member's copy", onDisk(f.worktree(moved.Commit).Dir)["my lib/a"], "2")
	f.fails(f.Deliver(t.Context(), Delivery{From: moved.Commit, To: old.Commit}), whySubmodule)
}
