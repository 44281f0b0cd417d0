package git

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// named returns empty files with the names in a text.
func named(text string) files {
	named := files{}
	for name := range strings.FieldsSeq(text) {
		named[name] = ""
	}
	return named
}

func (f *fixture) changed(from, to Snapshot) (names []string) {
	for _, change := range must(f.Changes(f.Context(), from.Commit, to.Commit)) {
		names = append(names, change.Path)
	}
	return names
}

func TestOnlyWorkIsTaken(t *testing.T) {
	tests := []struct{ name, tracked, work, routine, doubtful string }{
		{
			name: "Python", tracked: "p/a.py", work: "new/b.py .coveragerc venv/__init__.py",
			routine: `p/__pycache__/a.cpython-312.pyc new/__pycache__/b.pyc old.pyc .pytest_cache/v/x .mypy_cache/x
				.ruff_cache/x p.egg-info/PKG-INFO .coverage .coverage.host.1.Xy env/pyvenv.cfg env/lib/x.py`,
		},
		{
			name: "Node", tracked: "package.json .husky/pre-commit", work: ".husky/pre-push pages/_/a.js",
			routine: `node_modules/x/testdata/a web/node_modules/y .pnpm-store/v3/x .eslintcache tsconfig.tsbuildinfo
				web/a.tsbuildinfo .husky/_/h web/.DS_Store`,
		},
		{
			name: "build folders", tracked: "m/pom.xml g/build.gradle.kts",
			work:    "target/a.go build/a.sh m/src/target/A.java g/src/build/A.kt vendor/x/a.go .gradle/init.gradle",
			routine: "m/target/classes/A.class g/build/libs/a.jar g/.gradle/8/x out/CACHEDIR.TAG out/debug/x",
		},
		{name: "a script named build", tracked: "build.gradle", work: "build"},
		{
			name: "fixtures", tracked: "tests/fixtures/db.py",
			work: `testdata/node_modules/x/a.js testdata/a.pyc testdata/a.py test/__fixtures__/.DS_Store
				tests/fixtures/__pycache__/orphan.pyc src/test/resources/.coverage testdata/.claude/x.log`,
			routine: "tests/fixtures/__pycache__/db.cpython-312.pyc",
		},
		{
			name: "beside tracked files of the kind", tracked: "node_modules/a/x.js cases/a.pyc build.gradle build/a.sh",
			work:    "node_modules/b/x.js node_modules/b/node_modules/c/x.js cases/b.pyc build/b.sh",
			routine: "other/b.pyc web/node_modules/x",
		},
		{
			name: "agents", tracked: ".claude/settings.json .claude/docs/a.md .claude/logs/.gitkeep",
			work: `.claude/commands/x.md .claude/hooks/log.sh .claude/skills/logs/sample.log .claude/docs/b.md
				.codex/config.toml .gemini/commands/x.toml logs/a.txt a.log`,
			routine: `.claude/logs/a.json .claude/bash.log .claude/hooks/seen.jsonl .claude/hooks/__pycache__/x.pyc
				web/.claude/a.log .gemini/tmp/x`,
			doubtful: ".claude/counter.json .claude/data/session.json",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, named(tt.tracked))
			ctx, base := t.Context(), f.snapshot()
			w := f.worktree(base.Commit)
			written := named(tt.work + " " + tt.routine + " " + tt.doubtful)
			write(w.Dir, written)
			// Dated ahead, since a file system's clock may not have ticked since the worktree was made.
			f.shIn(w.Dir, "touch -t 203701010000 "+strings.Join(slices.Collect(maps.Keys(written)), " "))
			s := must(w.sieve(ctx))
			for name := range written {
				if _, want := named(tt.routine)[name]; s.isRoutine(name) != want {
					t.Errorf("isRoutine(%q) is not %v", name, want)
				}
			}
			want := slices.Sorted(maps.Keys(named(tt.work)))
			result := must(w.Snapshot(ctx, base, "work"))
			f.equal("from a worktree", f.changed(base, result), want)
			f.equal("a second snapshot", must(w.Snapshot(ctx, result, "again")), result)
			f.equal("left out", strings.Join(must(w.LeftOut(ctx)), " "), tt.doubtful)

			write(f.Root, written)
			f.equal("from the user's files", f.changed(base, f.snapshot()), want)
			f.ok(w.Reset(ctx, result.Commit, base.Commit))
			f.equal("files after a reset", onDisk(w.Dir), onDisk(f.Root))
		})
	}
}

func TestUsersDependenciesAreNotStored(t *testing.T) {
	f := newFixture(t, files{"a": "1", ".gitignore": "/linked/node_modules/"})
	base, objects := f.snapshot(), f.sh("git count-objects")
	write(f.Root, files{"node_modules/x/a.js": "2", "env/pyvenv.cfg": "3", "env/src/dep/a.py": "4"})
	f.sh("git init -q env/src/dep; mkdir linked; ln -s ../node_modules ../env linked")
	f.equal("snapshot", f.snapshot(), base)
	f.equal("objects", f.sh("git count-objects"), objects)
	f.equal("warnings", must(f.Check(t.Context())), []string(nil))
}

func TestTrackedCachesAreNotEdits(t *testing.T) {
	const bytecode = "__pycache__/a.cpython-312.pyc"
	f := newFixture(t, named("a.py .coverage .claude/hook.log testdata/a.pyc node_modules/x "+bytecode))
	ctx, base := t.Context(), f.snapshot()
	const rewrite = "echo x | tee .coverage .claude/hook.log __pycache__/b.pyc " + bytecode
	f.equal("in a worktree", f.changed(base, f.work(base, rewrite+" testdata/a.pyc node_modules/x")),
		[]string{"node_modules/x", "testdata/a.pyc"})
	f.sh(rewrite)
	f.equal("in the user's files", f.snapshot(), base)

	f.ok(f.Deliver(ctx, Delivery{From: base.Commit, To: f.work(base, "rm -r __pycache__").Commit}))
	f.sh("test ! -e " + bytecode)
}

// An earlier release put litter into a run's base and into what it delivered.
func TestSnapshotKeepsTheLitterOfKnownCommits(t *testing.T) {
	f := newFixture(t, named(".coverage"))
	commit := func(script string) Snapshot {
		id := f.sh(script + " >&2; git add -A; git commit -qm old; git rev-parse HEAD; git reset -q HEAD~")
		return must(f.Resolve(t.Context(), id))
	}
	base := commit("echo 1 | tee .coverage a.pyc")
	f.equal("with that base", must(f.Snapshot(t.Context(), base.Commit)), base)
	delivered := commit("mkdir node_modules; touch node_modules/x")
	f.equal("with that delivery", must(f.Snapshot(t.Context(), base.Commit, delivered.Commit)).Tree, delivered.Tree)
}

func TestResetDropsWhatIsNoLongerLitter(t *testing.T) {
	f := newFixture(t, files{"a": ""})
	base := f.snapshot()
	w := f.worktree(base.Commit)
	write(w.Dir, named("m/pom.xml m/target/A.class m/node_modules/x m/stray"))
	f.ok(w.Reset(t.Context(), base.Commit, base.Commit))
	f.equal("files", onDisk(w.Dir), named("a m/node_modules/x"))
}

func TestLitterInASubmoduleIsNotStranded(t *testing.T) {
	f := withSubmodules(t)
	w := f.worktree(f.snapshot().Commit)
	write(w.Dir, files{"my lib/__pycache__/a.pyc": "", "my lib/new": "", "absent/__pycache__/a.pyc": ""})
	f.equal("stranded", must(w.Stranded(t.Context())), []string{"my lib/new"})
}
