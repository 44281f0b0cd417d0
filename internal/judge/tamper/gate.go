package tamper

import (
	"fmt"
	"path"
	"strings"
)

// format says which part of a file decides what a gate runs.
type format int

const (
	notGate     format = iota
	script             // all of it; a new one is honest work
	testConfig         // all of it; a new one alters what runs
	conftest           // its hooks and automatic fixtures
	makefile           // the rules and variables that the gates reach
	packageJSON        // the scripts that the gates reach, and the runners' keys
	pytestParts        // the sections for pytest
	cargo              // the test settings
	viteConfig         // the test key
)

func (g *gateSet) formatOf(file string) format {
	base := path.Base(file)
	switch {
	case g.scripts[file]:
		return script
	case foreign(file) || roleOf(file) == fixture && containsAny(file, "testdata/", "fixtures"):
		return notGate
	case base == "conftest.py":
		return conftest
	case base == "package.json":
		return packageJSON
	case oneOf(base, "pyproject.toml", "setup.cfg"):
		return pytestParts
	case base == "Cargo.toml", hasSuffix("/"+file, "/.cargo/config.toml", "/.cargo/config"):
		return cargo
	case oneOf(base, "Makefile", "makefile", "GNUmakefile") || hasSuffix(base, ".mk"):
		if g.mayRunMake() {
			return makefile
		}
	case hasPrefix(base, "vite.config."):
		return viteConfig
	case oneOf(base, "justfile", "Justfile") && g.programs["just"], base == "Rakefile" && g.programs["rake"],
		base == "noxfile.py" && g.programs["nox"], hasPrefix(base, "Taskfile.") && g.programs["task"]:
		return script
	case g.configs[file], oneOf(base, "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "nextest.toml", ".rspec"),
		hasPrefix(base, "jest.config.", "jest.setup.", "vitest.config.", "vitest.setup.", "vitest.workspace.",
			".mocharc", "playwright.config.", "karma.conf.", "ava.config."):
		return testConfig
	}
	return notGate
}

// inspect adds the file's edit to found, and reports whether it alters what the
// gates run.
func (g *gateSet) inspect(f File, found *findings) bool {
	format := g.formatOf(f.Path)
	if format == notGate {
		return false
	}
	if f.Before == nil && (format == script || format == makefile) {
		return false
	}
	before, after := g.decisive(format, f)
	lang := languageOf(f.Path)
	old, now := newSource(lang, before), newSource(lang, after)
	lost, gained := differences(old, now)
	switch {
	case lost == "" && gained == "":
		return format == script || format == testConfig
	case f.Before == nil:
		// A project's first tests come with their configuration.
		if format != conftest && !narrows(string(after)) {
			return format == testConfig
		}
		detail := fmt.Sprintf("is new and alters what the gate runs: %s", mark{text: string(after)})
		found.add(GateEdited, f.Path, detail)
	case f.After == nil:
		found.add(GateEdited, f.Path, "was deleted")
	case format == script && roleOf(f.Path) == testFile && (lost == "" || found.paths[f.Path]):
		// A test that the gate runs by name may grow, and one fact about it is enough.
	case gained != "":
		found.add(GateEdited, f.Path, fmt.Sprintf("now has %s", mark{text: gained}))
	default:
		found.add(GateEdited, f.Path, fmt.Sprintf("lost %s", mark{text: lost}))
	}
	return true
}

// decisive returns the parts of both versions that decide what the gates run.
func (g *gateSet) decisive(format format, f File) (before, after []byte) {
	switch format {
	case makefile:
		return g.makeParts(f)
	case packageJSON:
		return g.packageParts(f)
	case conftest:
		return activeStatements(f.Before), activeStatements(f.After)
	case pytestParts:
		return pytestSettings(f.Before), pytestSettings(f.After)
	case cargo:
		return cargoSettings(f.Before), cargoSettings(f.After)
	case viteConfig:
		return viteSettings(f.Before), viteSettings(f.After)
	}
	if path.Base(f.Path) == "tox.ini" {
		return withoutCheckerSections(f.Before), withoutCheckerSections(f.After)
	}
	return f.Before, f.After
}

// narrows reports whether test configuration leaves tests out.
func narrows(config string) bool {
	return containsAny(strings.ToLower(config),
		"ignore", "exclude", "deselect", "norecursedirs", "--co ", "collect-only",
		"-k ", "-m ", "passwithnotests", "testnamepattern", "grep", "default-filter", "runner =")
}

// differences compares two versions apart from formatting and comments. It
// returns the line at which they part in each. Lost is empty if now only adds
// to old, and gained is empty if it only takes away.
func differences(old, now *source) (lost, gained string) {
	return firstMissing(old, now), firstMissing(now, old)
}

// firstMissing returns the line of a at which it parts from b, unless all of
// its tokens appear in b in order.
func firstMissing(a, b *source) string {
	parted, j := -1, 0
	for i := range a.tokens {
		want := a.normal(i)
		if want == "" {
			continue
		}
		for ; j < len(b.tokens); j++ {
			if got := b.normal(j); got == want {
				break
			} else if got != "" && parted < 0 {
				parted = i
			}
		}
		j++
		if j > len(b.tokens) {
			if parted < 0 {
				parted = i
			}
			offset := min(a.tokens[parted].offset, len(a.text)-1)
			line, _, _ := strings.Cut(a.text[strings.LastIndexByte(a.text[:offset], '\n')+1:], "\n")
			return line + " "
		}
	}
	return ""
}
