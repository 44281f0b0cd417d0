package git

import (
	"reflect"
	"testing"
)

func TestEdits(t *testing.T) {
	f := newFixture(t, files{"line\nbreak": "old\n", "gone": "x", "same": "s", "unwanted": "1"})
	from := must(f.Head(f.Context())).Commit
	write(f.Root, files{"line\nbreak": "new\x00", "empty": "", "unwanted": "2"})
	f.sh("rm gone && git add -A")
	f.sh("git update-index --add --cacheinfo 160000," + from + ",module && git commit -qm next")
	to := must(f.Head(f.Context())).Commit

	got := must(f.Edits(f.Context(), from, to, func(path string) bool { return path != "unwanted" }))
	want := []Edit{
		{"empty", nil, []byte{}},
		{"gone", []byte("x"), nil},
		{"line\nbreak", []byte("old\n"), []byte("new\x00")},
		{"module", nil, []byte{}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("edits = %q, want %q", got, want)
	}
}
