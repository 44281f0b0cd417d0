package git

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/fail"
)

func TestOpen(t *testing.T) {
	f := newFixture(t, files{"sub dir/a": "1"})
	ctx, home := t.Context(), filepath.Dir(f.Root)
	f.sh("git worktree add -q ../linked; git clone -q --bare . ../bare; mkdir ../plain; echo 2 > ../linked/new")

	misled := must(Open(ctx, f.Root+"/sub dir", append(f.env, "GIT_DIR="+home+"/bare", "GIT_INDEX_FILE=/nowhere")))
	f.equal("subdirectory", []string{misled.Root, misled.Prefix}, []string{f.Root, "sub dir"})
	f.equal("snapshot from a subdirectory", must(misled.Snapshot(ctx, "HEAD")), f.snapshot())

	linked := must(Open(ctx, home+"/linked", f.env))
	f.equal("common folder", linked.CommonDir, f.Root+"/.git")
	f.equal("linked branch", must(linked.Head(ctx)).Branch, "linked")
	f.equal("linked files", f.stored(must(linked.Snapshot(ctx, "HEAD"))), files{"sub dir/a": "1", "new": "2\n"})

	_, err := Open(ctx, home+"/bare", f.env)
	f.fails(err, "bare repository")
	if _, err = Open(ctx, home+"/plain", f.env); !errors.Is(err, ErrNotRepository) {
		t.Errorf("plain folder: %v", err)
	}
}

func TestOpenRefusesOldOrMissingGit(t *testing.T) {
	f, bin := makeFixture(t, nil), t.TempDir()
	f.shIn(bin, `printf '#!/bin/sh\necho git version 2.37.9\n' > git; chmod +x git`)
	for path, want := range map[string]string{bin: "too old", t.TempDir(): "not installed"} {
		t.Setenv("PATH", path)
		_, err := Open(t.Context(), f.Root, f.env)
		f.fails(err, want)
	}
}

func TestCleanEnv(t *testing.T) {
	got := CleanEnv([]string{"GIT_DIR=x", "GIT_SSH=y", "GIT_INDEX_FILE=z", "A=GIT_DIR"})
	if strings.Join(got, " ") != "GIT_SSH=y A=GIT_DIR" || CleanEnv(nil) == nil {
		t.Errorf("got %q, and %#v for nil", got, CleanEnv(nil))
	}
}

func TestHead(t *testing.T) {
	f := newFixture(t, nil)
	f.equal("unborn", must(f.Head(t.Context())), Head{Branch: "main"})
	commit := f.sh("git commit -q --allow-empty -m x; git checkout -q --detach; git rev-parse HEAD")
	f.equal("detached", must(f.Head(t.Context())), Head{Commit: commit})
}

func TestCheck(t *testing.T) {
	const conflict = "git checkout -qb b; echo b > a; git commit -qam b; git checkout -q main; echo c > a; git commit -qam c; "
	const submodule = "git clone -q . ../lib; git submodule -q add ../lib lib; "
	tests := []struct{ name, script, start, warning, refusal string }{
		{name: "dirty", script: "echo 2 > a; touch b"},
		{name: "clean submodule", script: submodule},
		{name: "merge conflict", script: conflict + "! git merge b", refusal: `git merge has left unresolved conflicts in "a"`},
		{name: "rebase conflict", script: conflict + "! git rebase b", refusal: "git rebase has left"},
		{name: "resolved merge", script: conflict + "! git merge b; git add a", warning: "git merge is in progress"},
		{name: "a ref named team", script: "git update-ref refs/team HEAD"},
		{name: "nested repository", script: "git init -q inner", warning: `"inner" is a repository`},
		{name: "dirty submodule", script: submodule + "echo 2 > lib/a", warning: "uncommitted changes"},
		{name: "empty submodule", script: submodule + "git submodule -q deinit -f lib", warning: "not initialised"},
		{name: "ignored start", script: "mkdir out; echo out/ > .gitignore", start: "out", warning: `"out" is ignored`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1"})
			f.sh(tt.script)
			before := f.userState()
			warnings, err := must(Open(t.Context(), filepath.Join(f.Root, tt.start), f.env)).Check(t.Context())
			f.equal("user's state", f.userState(), before)
			if tt.refusal != "" {
				f.fails(err, tt.refusal)
				if fail.Report(io.Discard, "team", err) != fail.WrongCall || len(fail.Hints(err)) == 0 {
					t.Errorf("%v: want exit 2 and a hint", err)
				}
				return
			}
			f.ok(err)
			if got := strings.Join(warnings, "\n"); !strings.Contains(got, tt.warning) || (got == "") != (tt.warning == "") {
				t.Errorf("warnings %q, want %q", got, tt.warning)
			}
		})
	}
}
