package git

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func TestChanges(t *testing.T) {
	f := newFixture(t, files{"edit": "1", "link": "2", "mode": "3", "old": "4"})
	base := f.snapshot()
	result := f.work(base, "echo x > edit; ln -sf edit link; chmod +x mode; mv old 'né w'")
	f.equal("changes", must(f.Changes(t.Context(), base.Commit, result.Commit)),
		[]Change{{"edit", 'M'}, {"link", 'T'}, {"mode", 'M'}, {"né w", 'A'}, {"old", 'D'}})
}

func TestDiffHidesNothing(t *testing.T) {
	f := newFixture(t, files{"é.go": "old\n", "b.txt": "old\n", "image": "\x00old", ".gitattributes": "*.txt -diff\n"})
	ctx, base := t.Context(), f.snapshot()
	result := f.work(base, `echo hidden > é.go; echo quiet > b.txt; printf '\0new' > image; echo '* -diff' > .gitattributes`)
	f.sh(`git config diff.noprefix true; git config color.ui always; git config diff.external false
		git config diff.up.textconv 'tr a-z A-Z <'; mkdir -p .git/info; echo '*.go diff=up' > .git/info/attributes`)

	text := must(f.Diff(ctx, base.Commit, result.Commit, ForReading))
	for _, want := range []string{"+++ b/é.go\n", "\n+hidden\n", "\n+quiet\n", "Binary files a/image and b/image differ"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if stat := must(f.Diff(ctx, base.Commit, result.Commit, Stat)); !strings.Contains(stat, "4 files changed, 3 insertions") {
		t.Errorf("stat:\n%s", stat)
	}
	write(f.Root, files{"../patch": must(f.Diff(ctx, base.Commit, result.Commit, ForApplying))})
	f.sh("git apply ../patch")
	f.equal("patched tree", f.snapshot().Tree, result.Tree)
}

func TestReadFile(t *testing.T) {
	f := newFixture(t, awkwardNames)
	for name, want := range awkwardNames {
		f.equal(name, string(must(f.ReadFile(t.Context(), "HEAD", name))), want)
	}
	f.equal("files", must(f.Files(t.Context(), "HEAD")), []string{"*", "-rf", ":(top)x", "a b/é 日本.txt", "line\nbreak", `q"\`})
	for _, name := range []string{"absent", "a b", "", "../x"} {
		if _, err := f.ReadFile(t.Context(), "HEAD", name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if _, err := f.ReadFile(t.Context(), "absent", "*"); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a bad commit passed for a missing file: %v", err)
	}
}

func TestOverlay(t *testing.T) {
	f := newFixture(t, files{"code": "old", "*": "old", "test": "old", "dir/deleted": "old", "swap": "old"})
	base := f.snapshot()
	result := f.work(base, "printf new | tee code '*' test added; rm -r dir swap; mkdir swap; touch swap/x")
	overlaid := must(f.Overlay(t.Context(), result.Commit, base.Commit, []string{"*", "test", "dir", "added", "swap", "never"}))
	f.equal("files", f.stored(overlaid), files{"code": "new", "*": "old", "test": "old", "dir/deleted": "old", "swap": "old"})
	f.equal("no paths", must(f.Overlay(t.Context(), result.Commit, base.Commit, nil)), result)
}
