package git

import (
	"strings"
	"testing"
)

func TestSnapshot(t *testing.T) {
	tests := []struct {
		name, script string
		want         files
	}{
		{
			"staged, unstaged, untracked and ignored",
			"printf s > a; git add a; printf u > a; rm d/b; printf n > new; printf i > log; printf t > later; git add -N later; printf log > .gitignore",
			files{"a": "u", "new": "n", "later": "t", ".gitignore": "log"},
		},
		{"assume-unchanged", "git update-index --assume-unchanged a d/b; printf x > a; rm d/b", files{"a": "x"}},
		{"skip-worktree", "git update-index --skip-worktree a; printf x > a", files{"a": "x", "d/b": "2"}},
		{"ignoreStat", "git config core.ignoreStat true; rm .git/index; git add .; printf x > a", files{"a": "x", "d/b": "2"}},
		{
			"sparse index with a new file outside the cone",
			"git sparse-checkout set --cone --sparse-index none; test ! -e d; mkdir e; printf n > e/new",
			files{"a": "1", "d/b": "2", "e/new": "n"},
		},
		{
			"split index and untracked cache",
			"git config core.splitIndex true; git config core.untrackedCache true; git update-index --split-index; git status; printf n > d/new",
			files{"a": "1", "d/b": "2", "d/new": "n"},
		},
		{
			"a file monitor that reports nothing",
			`printf '#!/bin/sh\nprintf "token\\0"\n' > ../monitor; chmod +x ../monitor; git config core.fsmonitor "$HOME/monitor"
			git status; git status; printf x > a`,
			files{"a": "x", "d/b": "2"},
		},
		{
			"an edit of the same size in the second in which the index was written",
			"git config core.trustCtime false; touch -t 202001010000 a; git add a; printf x > a; touch -t 202001010000 a .git/index",
			files{"a": "x", "d/b": "2"},
		},
		{
			"safecrlf", `git config core.autocrlf true; git config core.safecrlf true; printf 'l\n' > lf; printf 'c\r\n' > a`,
			files{"a": "c\n", "d/b": "2", "lf": "l\n"},
		},
		{
			"nested repositories", "git init -q empty; git clone -q . full; rm a; git clone -q . a",
			files{"d/b": "2"},
		},
		{"file and folder swapped", "rm -r a d; mkdir a; printf x > a/x; printf y > d", files{"a/x": "x", "d": "y"}},
		{"folder turned into a link", "mv d e; ln -s e d", files{"a": "1", "d": "e", "e/b": "2"}},
		{"pipes", "rm a; mkfifo a other", files{"d/b": "2"}},
		{"signing", "git config commit.gpgsign true; git config gpg.program false; printf x > a", files{"a": "x", "d/b": "2"}},
		{"a locked index", "printf x > a; touch .git/index.lock", files{"a": "x", "d/b": "2"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1", "d/b": "2"})
			f.sh(tt.script)
			before := f.userState() + f.sh("ls .git")
			f.equal("files", f.stored(f.snapshot()), tt.want)
			f.equal("user's state", f.userState()+f.sh("ls .git"), before)
		})
	}
}

func TestSnapshotOfUnbornBranch(t *testing.T) {
	f := newFixture(t, nil)
	f.equal("worktree of nothing", onDisk(f.worktree(f.snapshot().Commit).Dir), files{})
	write(f.Root, awkwardNames)
	base := f.snapshot()
	f.equal("files", f.stored(base), awkwardNames)
	f.equal("worktree", onDisk(f.worktree(base.Commit).Dir), awkwardNames)
	f.equal("unchanged", must(f.Snapshot(t.Context(), base.Commit)), base)
	f.sh("test ! -e .git/index")
}

func TestResolve(t *testing.T) {
	f := newFixture(t, files{"main": "a file named as the branch is"})
	ids := strings.Fields(f.sh("git tag -am v v1; git rev-parse HEAD 'HEAD^{tree}'"))
	for _, rev := range []string{"main", "v1", ids[0]} {
		f.equal(rev, must(f.Resolve(t.Context(), rev)), Snapshot{ids[0], ids[1]})
	}
	for _, rev := range []string{"", "absent", "--all", "main..main", ids[1]} {
		_, err := f.Resolve(t.Context(), rev)
		f.fails(err, "resolve")
	}
}

func TestIgnored(t *testing.T) {
	f := newFixture(t, files{".gitignore": ".env*\ncerts/\n", ".env.sample": ""})
	write(f.Root, files{".env": "", ".env.prod": "", "app/.env": "", "certs/a b": "", "certs/repo/key": "", "notes": "", "other": ""})
	f.sh("git init -q certs/repo")
	f.equal("matches", must(f.Ignored(t.Context(), []string{".env*", "!.env.prod", "certs/", "/notes"})),
		[]string{".env", "app/.env", "certs/a b", "certs/repo/key", "notes"})
}
