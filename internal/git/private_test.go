package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// privately runs a script in the worktree as a setup command is run.
func (f *fixture) privately(w *Worktree, script string) (out string) {
	f.Helper()
	f.ok(w.WithPrivateGit(f.Context(), func() error {
		out = f.shIn(w.Dir, script)
		return nil
	}))
	return out
}

func TestPrivateGitTakesWhatSetupWrites(t *testing.T) {
	const setup = `hooks=$(git rev-parse --git-path hooks); test -z "$(ls "$hooks")"; echo x > "$hooks/pre-push"
		ln -s ../../check .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit; test -x check
		git config core.hooksPath .husky/_; git config --unset my.key; echo x >> .git/info/exclude
		git tag made; git branch -f main HEAD~; git commit -qam setup; echo y > a; git stash -q; git gc -q --prune=now`
	tests := []struct{ name, script, hooksPathSet string }{
		{"plain", "", "no"},
		{"absolute hooks path", `git config core.hooksPath "$PWD/.git/hooks"`, "no"},
		{"included path", `git config -f ../more core.hooksPath ~/hooks; git config include.path ../../more`, "no"},
		{"global hooks path", `git config --global core.hooksPath '~/hooks'`, "yes"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1", "check": ""})
			f.sh("mkdir ~/hooks; git commit -q --allow-empty -m second; git config my.key 1; " + tt.script)
			w := f.worktree(f.snapshot().Commit)
			home := filepath.Dir(f.Root)
			before := onDisk(home)
			gitFiles := f.sh("find .git -type f -exec cksum {} + | sort")

			set := f.privately(w, "git config core.hooksPath >&2 && echo yes || echo no")
			f.equal("core.hooksPath is set", set, tt.hooksPathSet)
			f.privately(w, setup)
			f.equal("user's files", onDisk(home), before)
			f.equal("user's git", f.sh("find .git -type f -exec cksum {} + | sort"), gitFiles)
			f.equal("git folder", f.shIn(w.Dir, "test -f .git; git rev-parse --absolute-git-dir"), w.AdminDir())
		})
	}
}

func TestPrivateGitLooksLikeTheWorktree(t *testing.T) {
	const look = `git rev-parse HEAD --show-toplevel --is-shallow-repository; git describe --dirty; git log --format=%s
		git status --porcelain; git for-each-ref --format='%(refname) %(objectname) %(symref)'; git show v1:a
		git config --get-regexp '^(my|remote)\.'; git config --bool my.bare; cd d; git rev-parse --show-prefix`
	const history = `git tag -am v v1; echo 2 >> a; git commit -qam second; git tag -am v v2; git branch side
		git config uploadpack.allowFilter true; `
	tests := []struct{ name, script, root string }{
		{"plain", "", "my prøject"},
		{"linked worktree", "git worktree add -q ../other side", "other"},
		{"bare repository", "git clone -q --bare . ../b; git -C ../b worktree add -q ../other side", "other"},
		{"settings for each worktree", "git sparse-checkout set d", "my prøject"},
		{"shallow", `git clone -q --depth 1 "file://$PWD" ../other; git -C ../other tag v1`, "other"},
		{"partial", `git clone -q --filter=blob:none "file://$PWD" ../other`, "other"},
		{"SHA-256", "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm a;" + history,
			"my prøject"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1", "d/b": "2"})
			f.sh(history + tt.script)
			f.Repo = must(Open(t.Context(), filepath.Join(filepath.Dir(f.Root), tt.root), f.env))
			f.sh(`common=$(git rev-parse --path-format=absolute --git-common-dir); echo hidden >> "$common/info/exclude"
				printf '[my]\nbare\nempty =\n' >> "$common/config"
				git config --add my.many 1; git config --add my.many 2
				git config 'my.a "b\.c.text' "$(printf ' x # "y" \\ \n\tz ')"
				git config -f ~/work my.identity work; git config --global "includeIf.gitdir:$HOME/.path" ~/work`)
			base := f.snapshot()
			w := f.worktree(base.Commit)
			f.ok(w.Reset(t.Context(), f.work(base, "echo x | tee a new").Commit, base.Commit))
			write(w.Dir, files{"hidden": ""})
			f.equal("what git shows", f.privately(w, look), f.shIn(w.Dir, look))
		})
	}
}

func TestPrivateGitEndsHoweverSetupDoes(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	ctx, base := t.Context(), f.snapshot()
	w := f.worktree(base.Commit)
	usual := func(when string) {
		t.Helper()
		f.equal(when, string(must(os.ReadFile(filepath.Join(w.Dir, ".git")))), "gitdir: "+w.AdminDir()+"\n")
		f.equal(when+", the private repository exists", exists(w.privateDir()), false)
	}
	f.fails(w.WithPrivateGit(ctx, func() error { return errors.New("red") }), "red")
	usual("after an error")
	f.privately(w, "rm .git; git init -q")
	usual("after setup replaced .git")

	f.ok(w.openPrivateGit(ctx))
	f.equal("snapshot after a kill", must(w.Snapshot(ctx, base, "none")), base)
	f.equal("worktrees to prune after a kill", f.sh("git worktree prune -nv 2>&1"), "")
	f.ok(w.Reset(ctx, base.Commit, base.Commit))
	usual("after a kill and a reset")

	f.shIn(w.Dir, "git checkout -qb side; git update-index --split-index")
	f.equal("after a member's git commands", f.privately(w, "git rev-parse HEAD; git status --porcelain"), base.Commit)
	f.ok(os.RemoveAll(w.AdminDir()))
	f.equal("without an admin folder", f.privately(w, "git rev-parse main"), base.Commit)
}

func TestPrivateGitKeepsFetchedSubmodules(t *testing.T) {
	f := withSubmodules(t)
	ctx, base, before := t.Context(), f.snapshot(), f.userState()
	w := f.worktree(base.Commit)
	for range 2 {
		f.privately(w, "git submodule -q update --init --recursive")
		f.ok(w.Exclude(ctx, base.Commit))
		f.ok(w.Reset(ctx, base.Commit, base.Commit))
		const look = "git status --porcelain; git submodule -q foreach 'git status --porcelain; git log -1 --format=%s'"
		f.equal("submodules", strings.Fields(f.shIn(w.Dir, look)), []string{"first", "inner"})
		f.ok(w.Scrub(ctx))
	}
	f.equal("user's state", f.userState(), before)
}

func TestPrivateGitWithRealInstallers(t *testing.T) {
	for tool, arguments := range map[string]string{
		"lefthook": "install", "pre-commit": "install -t pre-push", "git-lfs": "install --local",
	} {
		t.Run(tool, func(t *testing.T) {
			program := testkit.Tool(t, tool)
			f := newFixture(t, files{
				"lefthook.yml":            "pre-push:\n  commands:\n    check:\n      run: exit 1\n",
				".pre-commit-config.yaml": "repos: []\n",
			})
			f.hook("pre-push", "echo mine")
			w := f.worktree(f.snapshot().Commit)
			config, hooks := f.userState(), onDisk(filepath.Join(f.CommonDir, "hooks"))
			f.privately(w, "'"+program+"' "+arguments+"; test -x .git/hooks/pre-push")
			f.equal("user's state", f.userState(), config)
			f.equal("user's hooks", onDisk(filepath.Join(f.CommonDir, "hooks")), hooks)
		})
	}
}
