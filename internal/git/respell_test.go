package git

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"
)

func TestRespelled(t *testing.T) {
	tests := []struct {
		name, tracked, onDisk string
		want                  map[string]string
	}{
		{"a rename", "a/Button.js b", "a/button.js b", map[string]string{"a/Button.js": "a/button.js"}},
		{"a deletion", "A b", "b", nil},
		{"both spellings are tracked, and one file is both", "README readme", "readme", nil},
		{"both are there", "A", "A a", nil},
		{"a folder took its place", "A", "a/b", nil},
	}
	for _, tt := range tests {
		disk := fstest.MapFS{}
		for name := range strings.FieldsSeq(tt.onDisk) {
			disk[name] = &fstest.MapFile{}
		}
		if got := respelled(disk, strings.Fields(tt.tracked)); !maps.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestARenameInCaseIsWork(t *testing.T) {
	f := newFixture(t, files{"Button.js": "1"})
	f.sh("git config core.ignoreCase true")
	ctx, w := t.Context(), f.worktree(f.snapshot().Commit)
	f.shIn(w.Dir, "mv Button.js button.js; printf 2 >button.js")
	found := must(w.files.withRespelled(ctx, edits{changed: []string{"Button.js"}})) // which is all that a Mac's git sees
	tree := must(w.files.writeTree(ctx, found.removed, found.changed))
	f.equal("the files", f.stored(must(f.CommitTree(ctx, tree, "work"))), files{"button.js": "2"})
}
