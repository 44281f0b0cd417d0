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
	isSlow := map[string]bool{}
	for _, file := range scenarios {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		known = append(known, name)
		isSlow[name] = strings.Contains(read(file), "[!exhaustive] skip")
	}

	const header = "| promise | shown by |\n|---|---|\n"
	_, rest, _ := strings.Cut(read("CONTRIBUTING.md"), header)
	table, _, _ := strings.Cut(rest, "\n\n")
	if table == "" {
		t.Fatalf("CONTRIBUTING.md has no table that begins %q", header)
	}
	for row := range strings.Lines(table) {
		promise, shownBy, _ := strings.Cut(strings.TrimPrefix(row, "| "), " | ")
		names := captures("`([^`]+)`", shownBy)
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
			t.Errorf("%q is shown by %q, not all of which exist", promise, names)
		}
		if !slices.ContainsFunc(names, func(name string) bool { return !isSlow[name] }) {
			t.Errorf("%q is shown by %q, all of which need -tags exhaustive", promise, names)
		}
	}
}
