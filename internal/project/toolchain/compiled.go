package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/lazy"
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

var cargoWorkspace = lazy.Regexp(`(?m)^\s*\[workspace[\].]`)

func (t *tree) cargo() {
	var workspaces []string
	for _, dir := range t.dirs("Cargo.toml") {
		setup, test := "cargo fetch", "cargo test --no-fail-fast"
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

// onlyMakeBuilds reports whether the folder holds C or C++, and no project that another tool tests.
func (t *tree) onlyMakeBuilds(dir string) bool {
	compiled := func(file string) bool {
		return strings.HasPrefix(file, prefix(dir)) && slices.Contains([]string{".c", ".cc", ".cpp", ".cxx"}, path.Ext(file))
	}
	tested := func(p Project) bool { return p.Dir == dir }
	return slices.ContainsFunc(t.files, compiled) && !slices.ContainsFunc(t.Projects, tested)
}

// addBuild takes a project that has no tests, and must at least compile.
func (t *tree) addBuild(tool, dir, command string) {
	p := newProject(tool, dir, "", command)
	p.onlyBuilds = true
	t.Projects = append(t.Projects, p)
}

// cmake takes each outermost project. The test configures too, since a list of sources may come from a glob.
func (t *tree) cmake() {
	var taken []string
	for _, dir := range t.dirs("CMakeLists.txt") {
		top := t.text(dir, "CMakeLists.txt")
		if nearest(taken, dir) != "" || !strings.Contains(strings.ToLower(top), "project") {
			continue
		}
		taken = append(taken, dir)
		folder := "build"
		if t.isOwnFolder(path.Join(dir, folder)) || t.has(dir, folder) {
			folder = "build-cmake"
		}
		configure := "cmake -S . -B " + folder
		for _, option := range regexp.MustCompile(testOption).FindAllStringSubmatch(top, -1) {
			configure += " -D" + option[1] + "=ON"
		}
		build := configure + " && cmake --build " + folder + " -j 4"
		lists := top + t.textOfAll(dir, "test*/CMakeLists.txt", "cmake/*.cmake")
		isPartOfAnother := slices.ContainsFunc(t.Projects, func(p Project) bool {
			return strings.HasPrefix(prefix(dir), prefix(p.Dir))
		})
		switch {
		case regexp.MustCompile(`(?i)enable_testing|include *\( *CTest|add_test`).MatchString(lists):
			t.add("cmake", dir, "", build+" && ctest --test-dir "+folder+" --output-on-failure")
		case isPartOfAnother || t.has(dir, strings.Fields(makefileNames)...):
			t.note(dir, "CMakeLists.txt", "declares no tests")
		default:
			t.addBuild("cmake", dir, build)
		}
	}
}

// testOption matches a switch such as ACME_BUILD_TESTS that is off unless it is asked for.
const testOption = `(?i)option *\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?|[a-z0-9]+_TESTS?)` +
	`\s+"[^"]*"\s*(?:OFF\s*)?\)`

// makefiles takes a test or check target, unless it runs the tests that were found beside it.
// C or C++ with neither target must at least compile.
func (t *tree) makefiles() {
	var taken []string
	for _, dir := range t.dirs(strings.Fields(makefileNames)...) {
		if nearest(taken, dir) != "" {
			continue // an outer target is trusted to reach it
		}
		target := t.testTarget(dir)
		switch {
		case target != nil:
			taken = append(taken, dir)
			t.addMake(target)
		case t.onlyMakeBuilds(dir):
			taken = append(taken, dir)
			t.addBuild("make", dir, "make")
		default:
			t.note(dir, "Makefile", "has no test or check target")
		}
	}
}

// testTarget returns nil if there is none. A target that only lints is left to the checks.
func (t *tree) testTarget(dir string) *recipe {
	for _, name := range []string{"test", "check"} {
		for _, target := range t.book.followMake(call{dir: dir, args: plain("make " + name)}) {
			calls := slices.DeleteFunc(target.leaves(), isGlue)
			doesMore := slices.ContainsFunc(calls, func(c call) bool { return !isLintOrHooks(c) })
			if doesMore || len(calls) == 0 {
				return target
			}
		}
	}
	return nil
}

func (t *tree) addMake(target *recipe) {
	command := target.command
	if slices.ContainsFunc(target.steps, func(s step) bool { return isOneOf(s.program(), "make gmake") }) {
		command = "make -k " + target.name // so that one target's failure does not hide the others
	}
	found := newProject("make", target.dir, "", command)
	for _, other := range t.Projects {
		if other.Dir != target.dir {
			continue
		}
		repeats := func(c call) bool { return isTest(c) && familyOf(runnerOf(c)) == familyOf(other.Family()) }
		namesScript := func(s step) bool { return strings.HasPrefix(s.String(), other.Tool+" test") }
		if slices.ContainsFunc(target.leaves(), repeats) || slices.ContainsFunc(target.steps, namesScript) {
			return
		}
		found.Setup = slices.Concat(found.Setup, other.Setup)
	}
	t.Projects = append(t.Projects, found)
}
