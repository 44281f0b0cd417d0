package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

func TestEveryGuaranteeNamesTestsThatExist(t *testing.T) {
	root := os.DirFS(testkit.Root())
	read := func(name string) string {
		data, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var known []string
	for _, folders := range []string{"cmd/*", "internal/*", "internal/*/*", "internal/*/*/*"} {
		files, _ := fs.Glob(root, folders+"/*_test.go")
		for _, file := range files {
			known = append(known, captures(`(?m)^func ((?:Test|Fuzz)\w+)\(`, read(file))...)
		}
	}
	scenarios, _ := fs.Glob(root, "testdata/script/*.txtar")
	for _, file := range scenarios {
		known = append(known, strings.TrimSuffix(filepath.Base(file), ".txtar"))
	}

	column, rows := -1, 0
	for line := range strings.Lines(read("docs/guarantees.md")) {
		cells := strings.Split(line, "|")
		if i := slices.Index(cells, " shown by "); i >= 0 {
			column = i
		} else if strings.HasPrefix(line, "| ") {
			rows++
			names := captures("`([^`]+)`", cells[column])
			if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
				t.Errorf("%q is shown by %q, not all of which exist", cells[1], names)
			}
		}
	}
	if rows == 0 {
		t.Error("the page has no table")
	}
}
