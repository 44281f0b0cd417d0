package git

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestDeliver(t *testing.T) {
	f := newFixture(t, files{"edit": "1", "gone/deep/x": "2", "file": "3", "dir/sub/x": "4", "run": "5", "secret": "6", "mine": "7"})
	f.sh("printf staged > mine; git add mine; chmod 600 secret run")
	ctx, base := t.Context(), f.snapshot()
	w := f.worktree(base.Commit)
	write(w.Dir, awkwardNames)
	f.shIn(w.Dir, `printf '\0' > edit; rm -r gone file dir; mkdir file; printf x > file/x; ln -s edit dir; chmod +x run; printf s > secret`)
	result := must(w.Snapshot(ctx, base, "work"))
	f.sh("printf later > mine")
	before := f.userState()

	f.ok(f.Deliver(ctx, Delivery{From: base.Commit, To: result.Commit}))
	want := files{"edit": "\x00", "file/x": "x", "dir": "-> edit", "run": "5", "secret": "s", "mine": "later"}
	maps.Copy(want, awkwardNames)
	f.equal("files", onDisk(f.Root), want)
	f.equal("user's state", f.userState(), before)
	f.sh("test ! -e gone")
	for name, mode := range map[string]fs.FileMode{"secret": 0o600, "run": 0o700} {
		f.equal(name, must(os.Stat(filepath.Join(f.Root, name))).Mode(), mode)
	}

	f.ok(f.FinishDelivery(ctx, Delivery{From: base.Commit, To: result.Commit}))
	f.equal("files after finishing twice", onDisk(f.Root), want)
	f.ok(f.Deliver(ctx, Delivery{From: result.Commit, To: base.Commit}))
	f.sh("printf staged > mine")
	f.equal("tree after taking it back", f.snapshot().Tree, base.Tree)
}

func TestDeliverIsBlocked(t *testing.T) {
	tests := []struct{ name, member, user, path, why string }{
		{"edited", "echo x > a", "printf 9 > a", "a", whyEdited},
		{"edited and marked", "rm a", "git update-index --assume-unchanged a; printf 9 > a", "a", whyEdited},
		{"deleted", "echo x > a", "rm a", "a", whyEdited},
		{"made executable", "echo x > a", "chmod +x a", "a", whyEdited},
		{"made a folder", "rm a", "rm a; mkdir a; touch a/x", "a", whyEdited},
		{"ignored file", "echo x > env", "echo secret > env; echo env > .gitignore", "env", whyInTheWay},
		{"ignored folder", "echo x > out", "mkdir out; touch out/x; echo out > .gitignore", "out", whyInTheWay},
		{"ignored file in a replaced folder", "rm -r d; touch d", "touch d/log; echo log > .gitignore", "d/log", whyInTheWay},
		{"file where a folder goes", "mkdir out; touch out/x", "touch out", "out", whyInTheWay},
		{"linked parent of a new file", "mkdir out; touch out/x", "ln -s d out", "out", whyInTheWay},
		{"linked parent of a deleted file", "rm d/b", "mv d e; ln -s e d", "d/b", whyEdited},
		{"nested repository", "mkdir lib; touch lib/x", "git init -q lib", "lib/x", whySubmodule},
		{"submodule", "mkdir lib; touch lib/x", "git clone -q . ../lib; git submodule -q add ../lib lib", "lib/x", whySubmodule},
		{"deletion outside a sparse checkout", "rm d/b", "git sparse-checkout set --cone none", "d/b", whySparse},
		{"read-only folder", "echo x > d/b", "chmod a-w d", "d", whyReadOnly},
	}
	for _, tt := range tests {
		if tt.why == whyReadOnly && os.Geteuid() == 0 {
			continue // nothing is read-only to root
		}
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"a": "1", "d/b": "2"})
			t.Cleanup(func() { makeWritable(f.Root) })
			base := f.snapshot()
			result := f.work(base, "touch 0 z; "+tt.member)
			f.sh(tt.user)
			before := onDisk(f.Root)
			blocked, ok := errors.AsType[*BlockedError](f.Deliver(t.Context(), Delivery{From: base.Commit, To: result.Commit}))
			if !ok {
				t.Fatal("not blocked")
			}
			f.equal("error", *blocked, BlockedError{[]string{tt.path}, tt.why})
			f.equal("files", onDisk(f.Root), before)
		})
	}
}

func TestDeliverFollowsTheUsersSettings(t *testing.T) {
	tests := []struct{ name, user, member, want string }{
		{"autocrlf", "git config core.autocrlf true; git config core.safecrlf true", "echo x > d/a", "x\r\n"},
		{"new attributes", "", "echo x > d/a; echo 'a eol=crlf' > .gitattributes", "x\r\n"},
		{"sparse checkout", "git sparse-checkout set --cone --sparse-index none", "echo x > d/a", "x\n"},
		{
			"filter", `git config filter.case.smudge 'tr a-z A-Z'; git config filter.case.clean 'tr A-Z a-z'; echo 'a filter=case' > .gitattributes`,
			"echo x > d/a", "X\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t, files{"d/a": "1\n"})
			f.sh(tt.user)
			base := f.snapshot()
			result := f.work(base, tt.member)
			f.ok(f.Deliver(t.Context(), Delivery{From: base.Commit, To: result.Commit}))
			f.equal("file", onDisk(f.Root)["d/a"], tt.want)
			f.equal("tree", f.snapshot().Tree, result.Tree)
		})
	}
}

func TestDeliverChangesNothingWhenAFileCannotBeWritten(t *testing.T) {
	f := newFixture(t, files{"a": "1", "gone": "2", "z": "3", ".gitattributes": "z filter=broken"})
	base, before := f.snapshot(), onDisk(f.Root)
	result := f.work(base, "echo x | tee a z; rm gone")
	f.sh("git config filter.broken.smudge 'echo No space left on device >&2; false'; git config filter.broken.required true")
	f.fails(f.Deliver(t.Context(), Delivery{From: base.Commit, To: result.Commit}), "No space left on device")
	f.equal("files", onDisk(f.Root), before)
}

func TestFinishDelivery(t *testing.T) {
	f := newFixture(t, files{"old": "1", "done": "1", "missing": "1", "torn": "1", "gone": "1", "swap": "1"})
	ctx, base := t.Context(), f.snapshot()
	result := f.work(base, "rm gone swap; mkdir swap; echo whole | tee old done missing torn added swap/x")
	f.sh("echo whole > done; rm missing swap; mkdir swap .git/team-delivery; touch added .git/team-delivery/old; printf mine > torn")
	before := onDisk(f.Root)
	f.fails(f.FinishDelivery(ctx, Delivery{From: base.Commit, To: result.Commit}), whyEdited+`: "torn"`)
	f.equal("files while blocked", onDisk(f.Root), before)

	f.sh("printf who > torn")
	f.ok(f.FinishDelivery(ctx, Delivery{From: base.Commit, To: result.Commit}))
	f.equal("tree", f.snapshot().Tree, result.Tree)
}

func TestMoveAcross(t *testing.T) {
	f, from, to := newFixture(t, nil), t.TempDir(), t.TempDir()
	f.shIn(from, "printf new > run; chmod +x run; ln -s run link")
	write(to, files{"run": "old", "link": "old", ".team-delivery": "left by a crash"})
	for _, name := range []string{"run", "link"} {
		f.ok(moveAcross(filepath.Join(from, name), filepath.Join(to, name)))
	}
	f.equal("files", onDisk(to), files{"run": "new", "link": "-> run"})
	f.shIn(to, "test -x run")
}

func TestOriginalsComeBackUnderAnyName(t *testing.T) {
	f := newFixture(t, files{".gitattributes": "* text"})
	mine := files{}
	for name := range awkwardNames {
		mine[name] = "one\r\ntwo\n"
	}
	write(f.Root, mine)
	ctx, base, before := t.Context(), f.snapshot(), onDisk(f.Root)
	result, _, err := f.Overwrite(ctx, base.Commit, slices.Collect(maps.Keys(mine)), "new\n")
	f.ok(err)
	there := Delivery{From: base.Commit, To: result.Commit}
	originals := must(f.Originals(ctx, there))
	f.equal("hidden", originals.Hidden, slices.Sorted(maps.Keys(mine)))
	f.ok(f.Deliver(ctx, there))

	back := Delivery{From: result.Commit, To: base.Commit, Raw: originals.Commit}
	f.ok(f.Deliver(ctx, back))
	f.equal("files", onDisk(f.Root), before)
	f.ok(f.FinishDelivery(ctx, back))
	f.equal("files after finishing twice", onDisk(f.Root), before)
}
