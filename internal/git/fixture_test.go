package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"agent-team/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// files maps paths to contents. A content of "-> x" is a link to x.
type files map[string]string

// awkwardNames would each go wrong as a pattern, an option or a line of text.
var awkwardNames = files{"a b/é 日本.txt": "1", ":(top)x": "2", "*": "3", "-rf": "4", "line\nbreak": "5", `q"\`: "6"}

// fixture is a user's repository under a home of its own, which has no identity.
type fixture struct {
	*testing.T
	*Repo
	env []string
}

// newFixture commits initial on main; with nil the branch is unborn.
func newFixture(t *testing.T, initial files) *fixture {
	t.Helper()
	t.Parallel()
	return makeFixture(t, initial)
}

func makeFixture(t *testing.T, initial files) *fixture {
	t.Helper()
	home := must(filepath.EvalSymlinks(t.TempDir()))
	f := &fixture{T: t, env: []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(home),
		"GIT_TEST_FSYNC=0", "GIT_TEST_DEFAULT_REF_FORMAT=" + os.Getenv("GIT_TEST_DEFAULT_REF_FORMAT"),
	}}
	write(home, files{".gitconfig": "[user]\nuseConfigOnly\n[init]\ndefaultBranch=main\n[protocol]\nallow=always\n"})
	root := filepath.Join(home, "my prøject")
	f.shIn(home, "git init -q 'my prøject'")
	if initial != nil {
		write(root, initial)
		f.shIn(root, "git add -Af && git commit -qm first")
	}
	f.Repo = must(Open(t.Context(), root, f.env))
	return f
}

// shIn runs a script as the user, or a member, would.
func (f *fixture) shIn(dir, script string) string {
	f.Helper()
	out, err := proc.Tool{Argv: []string{"sh", "-ec", script}, Dir: dir, Env: append([]string{
		"GIT_AUTHOR_NAME=u", "GIT_AUTHOR_EMAIL=u@example.com", "GIT_COMMITTER_NAME=u", "GIT_COMMITTER_EMAIL=u@example.com",
	}, f.env...)}.Output(f.Context())
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func (f *fixture) sh(script string) string {
	f.Helper()
	return f.shIn(f.Root, script)
}

func (f *fixture) snapshot() Snapshot {
	return must(f.Snapshot(f.Context(), must(f.Head(f.Context())).Commit))
}

func (f *fixture) worktree(commit string) *Worktree {
	w := f.Worktree(filepath.Join(f.TempDir(), "wörk tree"))
	f.ok(w.Create(f.Context(), commit))
	return w
}

// work returns what a member makes of base by running script.
func (f *fixture) work(base Snapshot, script string) Snapshot {
	f.Helper()
	w := f.worktree(base.Commit)
	f.shIn(w.Dir, script)
	result := must(w.Snapshot(f.Context(), base, "work"))
	f.ok(w.Remove(f.Context()))
	return result
}

// stored returns the files of a snapshot. A link shows as its bare target.
func (f *fixture) stored(s Snapshot) files {
	got := files{}
	for name, e := range must(f.readTree(f.Context(), s.Commit)) {
		if got[name] = "submodule"; !e.isSubmodule() {
			got[name] = must(f.git.run(f.Context(), "cat-file", "blob", e.id))
		}
	}
	return got
}

// userState is what the package promises to leave alone.
func (f *fixture) userState() string {
	return f.sh(`d=$(git rev-parse --git-dir); cksum "$d/index" "$d/HEAD" "$d/config" 2>&1 || true
		git for-each-ref refs/heads refs/tags refs/stash`)
}

func (f *fixture) hook(name, script string) {
	f.ok(os.MkdirAll(filepath.Join(f.CommonDir, "hooks"), 0o777))
	f.sh("cat > .git/hooks/" + name + " <<'END'\n#!/bin/sh\n" + script + "\nEND\nchmod +x .git/hooks/" + name)
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func (f *fixture) fails(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Fatalf("got error %v, want one with %q", err, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(root string, contents files) {
	for name, content := range contents {
		file := filepath.Join(root, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(content), 0o666)))
	}
}

func onDisk(root string) files {
	got := files{}
	for _, name := range must(filesIn(root, ".")) {
		file := filepath.Join(root, name)
		if must(os.Lstat(file)).Mode()&fs.ModeSymlink != 0 {
			got[name] = "-> " + must(os.Readlink(file))
		} else {
			got[name] = string(must(os.ReadFile(file)))
		}
	}
	return got
}
