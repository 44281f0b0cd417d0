package git

import "testing"

func TestExcludeTakesFilesAndNotTheirFolders(t *testing.T) {
	f := newFixture(t, files{".gitignore": "*.env\n*.log\nout/\n__pycache__/\n"})
	ctx, base := t.Context(), f.snapshot()
	w := f.worktree(base.Commit)
	write(w.Dir, files{"config/dev.env": "", "gen/deep/a.pb": "", "web/node_modules/x": "", "py/pyvenv.cfg": "", "out/old": ""})
	write(w.Dir, files{"vendor/old": ""})
	f.shIn(w.Dir, "mkdir empty spare")
	f.ok(w.Exclude(ctx, base.Commit))
	f.equal("left out after setup", must(w.LeftOut(ctx)), []string(nil))

	work := files{"config/app.go": "1", "gen/deep/mine.go": "2", "web/index.js": "3", "empty/new": "4"}
	write(w.Dir, work)
	// Dated ahead, since a file system's clock may not have ticked since Exclude.
	f.shIn(w.Dir, `mkdir __pycache__
		touch -t 203701010000 config/dev.env gen/deep/a.pb web/node_modules/y py/new out/1 out/2
		touch -t 203701010000 run.log __pycache__/x.pyc vendor/new`)
	stored := f.stored(must(w.Snapshot(ctx, base, "work")))
	delete(stored, ".gitignore")
	f.equal("snapshot", stored, work)
	f.equal("left out", must(w.LeftOut(ctx)), []string{"config/dev.env", "gen/deep/a.pb", "out/", "run.log", "vendor/"})

	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	f.shIn(w.Dir, "test -d spare; test -e gen/deep/a.pb; test -e config/dev.env; test ! -e config/app.go; test ! -e gen/deep/mine.go")
}
