package deps

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"agent-team/internal/testkit"
)

func TestWhenTheOwnersFolderReplacesTheRunsCopy(t *testing.T) {
	folder := func(files int64, packages ...string) listing {
		return listing{Packages: packages, Tally: tally{Files: files, Stamp: 1}}
	}
	finished := func(l listing) listing { l.Finished = true; return l }
	moved := func(l listing) listing { l.Manifests = "other"; return l }
	kept := folder(4, "a", "b")
	rewritten := kept
	rewritten.Tally.Stamp++
	tests := []struct {
		name         string
		kept, now    listing
		follow, want bool
	}{
		{name: "unchanged", kept: kept, now: kept},
		{name: "installed again", kept: kept, now: rewritten, want: true},
		{name: "a package more", kept: kept, now: folder(5, "a", "b", "c"), want: true},
		{name: "one package for another", kept: kept, now: folder(3, "a", "c"), want: true},
		{name: "gone", kept: kept, now: listing{Missing: true}},
		{name: "packages are missing", kept: kept, now: folder(4, "a")},
		{name: "files are missing", kept: kept, now: folder(3, "a", "b")},
		{name: "the installer has not ended", kept: finished(kept), now: folder(9, "a", "b", "c")},
		{name: "the installer has removed a package", kept: finished(kept), now: finished(folder(2, "a")), want: true},
		{name: "for other manifests", kept: kept, now: moved(rewritten)},
		{name: "for the manifests that are gated", kept: kept, now: moved(rewritten), follow: true, want: true},
		{name: "half installed for those", kept: kept, now: moved(folder(1, "a")), follow: true},
	}
	for _, tt := range tests {
		if got := tt.now.replaces(tt.kept, tt.follow); got != tt.want {
			t.Errorf("%s: replaces is %t, want %t", tt.name, got, tt.want)
		}
	}
}

// newNodeFixture has node_modules/a/index.js and node_modules/b/index.js, which hold "old".
func newNodeFixture(t *testing.T) *fixture {
	f := newFixture(t, map[string]string{"package.json": "{}"})
	f.write("a", "old")
	f.write("b", "old")
	return f
}

func (f *fixture) write(pkg, text string) {
	testkit.WriteFile(f.t, filepath.Join(f.root, "node_modules", pkg, "index.js"), text)
}

// given returns what a new worktree gets of the packages a and b.
func (f *fixture) given(installed *Installed) string {
	f.t.Helper()
	worktree := testkit.TempDir(f.t)
	f.check(f.copyTo(installed, worktree))
	return packagesIn(filepath.Join(worktree, "node_modules"))
}

func packagesIn(dir string) string {
	a, _ := os.ReadFile(filepath.Join(dir, "a", "index.js"))
	b, _ := os.ReadFile(filepath.Join(dir, "b", "index.js"))
	return fmt.Sprintf("%s %s", a, b)
}

func TestWhatLaterWorktreesGet(t *testing.T) {
	const reinstall = "printf newer | tee node_modules/a/index.js node_modules/b/index.js"
	tests := []struct{ name, owner, resumed string }{
		{"removed", "rm -r node_modules", "old old"},
		{"half removed", "rm -r node_modules/b", "old old"},
		{"installed again", reinstall, "newer newer"},
		{"installed for another branch", reinstall + "; echo >>package.json", "old old"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newNodeFixture(t)
			installed := f.find()
			f.given(installed)
			f.asOwner(tt.owner)
			if got := f.given(installed); got != "old old" {
				t.Errorf("the same command gives %q", got)
			}
			if got := f.given(f.find()); got != tt.resumed {
				t.Errorf("a resume gives %q, want %q", got, tt.resumed)
			}
		})
	}
}

func TestALargeFolderIsKeptInTheBackground(t *testing.T) {
	f := newNodeFixture(t)
	for i := range 2000 {
		f.check(os.WriteFile(filepath.Join(f.root, "node_modules", "a", fmt.Sprint(i)), nil, 0o644))
	}
	installed := f.find()
	f.given(installed)
	installed.stock.copying.Wait()
	f.asOwner("rm -r node_modules")
	if got := f.given(installed); got != "old old" {
		t.Errorf("the second worktree has %q", got)
	}
}

func TestADamagedCopyIsTakenAgain(t *testing.T) {
	f := newNodeFixture(t)
	f.given(f.find())
	f.shell(f.stock().Dir, f.env, "rm -r */b")
	if got := f.given(f.find()); got != "old old" {
		t.Errorf("a resume gives %q", got)
	}
}

func TestAFolderThatChangesWhileItIsCopied(t *testing.T) {
	remove := func(f *fixture) { f.check(os.RemoveAll(filepath.Join(f.root, "node_modules"))) }
	tests := []struct {
		name      string
		meanwhile func(f *fixture, copies int)
		want      string
	}{
		{"an install with a long download", func(f *fixture, copies int) {
			if copies == 1 {
				remove(f)
				f.write("a", "newer")
				time.AfterFunc(patience/2, func() { f.write("b", "newer") })
			}
		}, "newer newer"},
		{"Python and a bundler write their caches", func(f *fixture, copies int) {
			f.write(fmt.Sprint("a/__pycache__/", copies), "")
			f.write(fmt.Sprint(".cache/", copies), "")
		}, "old old"},
		{"it is removed for good", func(f *fixture, _ int) { remove(f) }, "lost: true"},
		{"it always changes", func(f *fixture, copies int) { f.write(fmt.Sprint(copies), "") }, "lost: false"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newNodeFixture(t)
			synctest.Test(t, func(t *testing.T) {
				installed := Find(t.Context(), f.root, f.files, f.env, f.stock())
				defer installed.Close()
				var got string
				copies := 0
				sh := installed.stock.shelves["node_modules"]
				_, err := sh.give(t.Context(), func(from string) (tally, error) {
					staging := filepath.Join(f.worktree, "node_modules")
					copied, err := (&copier{source: from, staging: staging}).run(t.Context())
					got = packagesIn(staging)
					copies++
					tt.meanwhile(f, copies)
					return copied, err
				})
				if unsettled, ok := errors.AsType[*Unsettled](err); ok {
					got, err = fmt.Sprint("lost: ", unsettled.Lost), nil
				}
				if err != nil || got != tt.want {
					t.Errorf("got %q, %v; want %q", got, err, tt.want)
				}
			})
		})
	}
}

func TestAResumeTakesEditedFilesAndKeepsRemovedOnes(t *testing.T) {
	f := newFixture(t, map[string]string{"README": ""})
	kept := func(names ...string) string {
		files, err := f.find().KeepFiles(t.Context(), "set", func() ([]string, error) { return names, nil })
		f.check(err)
		return files.Dir
	}
	f.asOwner("mkdir conf vendor ../elsewhere; echo old | tee .env conf/local vendor/dep")
	kept(".env", "conf/local", "vendor/dep")
	f.asOwner("echo new >.env; rm -r conf vendor; ln -s $PWD/../elsewhere vendor")
	if got := f.shell(kept(".env", "vendor"), f.env, "cat .env conf/local; ls vendor/"); got != "new\nold" {
		t.Errorf("the run has %q", got)
	}
}
