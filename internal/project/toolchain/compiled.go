package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// golang takes every module, since ./... stops at the next go.mod.
func (t *tree) golang() {
	for _, dir := range t.dirs("go.mod") {
		setup := ""
		if t.has(dir, "go.sum") && !t.has(dir, "vendor/modules.txt") {
			setup = "go mod download"
		}
		t.add("go", dir, setup, "go test ./...")
	}
}

var cargoWorkspace = regexp.MustCompile(`(?m)^\s*\[workspace[\].]`)

func (t *tree) cargo() {
	var workspaces []string
	for _, dir := range t.dirs("Cargo.toml") {
		setup, test := "cargo fetch", "cargo test"
		if cargoWorkspace.MatchString(t.text(dir, "Cargo.toml")) {
			workspaces, test = append(workspaces, dir), test+" --workspace"
		} else if nearest(workspaces, dir) != "" {
			continue
		}
		if t.has(dir, "Cargo.lock") {
			setup += " --locked"
		}
		// The fetch is of every platform's crates. Without a network, the owner may have only those that the tests need.
		p := newProject("cargo", dir, setup, test)
		p.Else = new(newProject("cargo", dir, "", test))
		t.Projects = append(t.Projects, p)
	}
}

// makeRule returns the rule of a target with its recipe, or "".
func makeRule(makefile, target string) string {
	return regexp.MustCompile(`(?m)^(?:[\w./-]+ +)*` + target + `(?: +[\w./-]+)* *::?(?:[^=:\n].*)?$(?:\n\t.*)*`).FindString(makefile)
}

// onlyMakeBuilds reports whether the folder holds C or C++, and no project that another tool tests.
func (t *tree) onlyMakeBuilds(dir string) bool {
	compiled := func(file string) bool {
		return strings.HasPrefix(file, prefix(dir)) && slices.Contains([]string{".c", ".cc", ".cpp", ".cxx"}, path.Ext(file))
	}
	tested := func(p Project) bool { return p.Dir == dir }
	return slices.ContainsFunc(t.files, compiled) && !slices.ContainsFunc(t.Projects, tested)
}

// makefiles takes a test or check target, unless it runs the tests that were found beside it.
// C or C++ with neither target must at least compile.
func (t *tree) makefiles() {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	var taken []string
	for _, dir := range t.dirs(names...) {
		text, target := t.text(dir, names...), "test"
		if makeRule(text, target) == "" {
			target = "check"
		}
		rule := makeRule(text, target)
		switch {
		case nearest(taken, dir) != "":
			continue // an outer target is trusted to reach it
		case rule == "" && t.onlyMakeBuilds(dir):
			taken = append(taken, dir)
			t.add("make", dir, "", "make")
			continue
		case rule == "":
			t.note(dir, "Makefile", "has no test or check target")
			continue
		}
		taken = append(taken, dir)
		found, repeats := Project{Tool: "make", Dir: dir, Test: in(dir, "make "+target)}, false
		for _, other := range t.Projects {
			if other.Dir == dir {
				found.Setup = slices.Concat(found.Setup, other.Setup)
				repeats = repeats || strings.Contains(rule, other.Tool+" test") || strings.Contains(rule, "pytest") && strings.HasSuffix(other.Test.Run, "pytest")
			}
		}
		if !repeats {
			t.Projects = append(t.Projects, found)
		}
	}
}
