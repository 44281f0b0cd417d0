package toolchain

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/roster"
)

// The extensions of source files, by the tools that test them.
var (
	nodeSources     = strings.Fields("js jsx mjs cjs ts tsx mts cts vue svelte coffee")
	jvmSources      = strings.Fields("java kt scala groovy")
	compiledSources = strings.Fields("c cc cpp cxx h hh hpp hxx cu m mm f90")
	otherSources    = strings.Fields("go py rs rb php cs fs vb swift dart ex exs erl clj cljs cljc hs ml lua pl pm t " +
		"r R jl nim zig cr d elm gleam sol sh bash bats")
	allSources = slices.Concat(nodeSources, jvmSources, compiledSources, otherSources)
)

func sourcesOf(family string) []string {
	switch family {
	case "go":
		return []string{"go"}
	case "python":
		return []string{"py"}
	case "cargo":
		return []string{"rs"}
	case "rspec", "rake":
		return []string{"rb"}
	case "npm", "pnpm", "yarn", "bun":
		return nodeSources
	case "maven", "gradle":
		return jvmSources
	default: // Make and CTest run tests in any language.
		return allSources
	}
}

// cover gives each project its sources, and lists the test files that are in none.
func (t *tree) cover() {
	for i := range t.Projects {
		p := &t.Projects[i]
		if p.onlyBuilds {
			continue
		}
		var sources roster.Paths
		for _, extension := range sourcesOf(p.Family()) {
			sources = append(sources, strings.TrimPrefix(roster.Below(p.Dir), "./")+"/*."+extension)
		}
		for way := p; way != nil; way = way.Else {
			way.Sources = sources
		}
	}
	for _, file := range t.TestFiles {
		covers := func(p Project) bool {
			isInside := strings.HasPrefix(file, prefix(p.Dir))
			return isInside && !p.onlyBuilds && slices.Contains(sourcesOf(p.Family()), extension(file))
		}
		if !slices.ContainsFunc(t.Projects, covers) {
			t.Uncovered = append(t.Uncovered, file)
		}
	}
}

func extension(file string) string { return strings.TrimPrefix(path.Ext(file), ".") }

func (t *tree) findTestFiles() {
	for _, file := range t.files {
		// Below src/test, folders such as com/example are the names of packages.
		place, _, _ := strings.Cut(strings.ReplaceAll(file, "__tests__/", ""), "src/test/")
		if !isNamedAsTest(file) || foreign.MatchString(place) || strings.Contains(file, "src/test/resources/") {
			continue
		}
		// Django gives each new app a tests.py with no test in it, and a test.py is often a script.
		isDoubtful := slices.Contains([]string{"tests.py", "test.py"}, path.Base(file))
		if !isDoubtful || strings.Contains(t.read(file), "def test") {
			t.TestFiles = append(t.TestFiles, file)
		}
	}
}

func isNamedAsTest(file string) bool {
	kind := extension(file)
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if !strings.Contains(file, "est") && !strings.Contains(file, "pec") && !isOneOf(kind, "t bats") {
		return false // which spares most files the rest
	}
	folders := strings.Split(path.Dir(file), "/")
	switch {
	case kind == "go":
		return strings.HasSuffix(stem, "_test")
	case kind == "py":
		return strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test") || isOneOf(stem, "test tests")
	case kind == "rs": // its other tests lie among the source
		return hasAny(folders, "tests") || stem == "tests"
	case kind == "bats":
		return true
	case kind == "t":
		return hasAny(folders, "t")
	case slices.Contains(nodeSources, kind):
		return endsInAny(stem, ".test .spec _test -test _spec") || isOneOf(stem, "test tests") ||
			hasAny(folders, "test tests __tests__")
	case slices.Contains(jvmSources, kind) || isOneOf(kind, "php cs fs vb swift hs"):
		// A class such as ColumnSpec or SpeedTest is a test only in a folder of tests.
		return endsInAny(stem, "Test Tests Spec IT") && strings.Contains(strings.ToLower(path.Dir(file)), "test")
	case isOneOf(kind, "c cc cpp cxx jl r R ml nim zig lua") && hasAny(folders, "test tests"):
		return true
	case isOneOf(kind, "h hh hpp hxx") || !slices.Contains(allSources, kind) || stem == "test_helper":
		return false
	default:
		return strings.HasPrefix(stem, "test_") || endsInAny(stem, "_test _tests _unittest .test") ||
			strings.HasSuffix(stem, "_spec") && hasAny(folders, "spec")
	}
}

// isOneOf reports whether the word is among those of the list, which spaces divide.
func isOneOf(word, list string) bool {
	for other := range strings.FieldsSeq(list) {
		if word == other {
			return true
		}
	}
	return false
}

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, list) })
}

func endsInAny(text, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(end string) bool { return strings.HasSuffix(text, end) })
}

// The files that say how a project is tested. Lock files are left out, since they change often and say nothing of it.
const (
	guidanceFiles = "AGENTS.md CLAUDE.md CONTRIBUTING CONTRIBUTING.md CONTRIBUTING.rst"
	otherCIFiles  = ".travis.yml .circleci/config.yml azure-pipelines.yml Jenkinsfile bitbucket-pipelines.yml " +
		".drone.yml .woodpecker.yml .buildkite/pipeline.yml .cirrus.yml"
	buildFiles = "GNUmakefile makefile Makefile Makefile.am Makefile.PL configure.ac justfile Justfile .justfile " +
		"Taskfile.yml Taskfile.yaml package.json deno.json deno.jsonc pyproject.toml setup.py setup.cfg tox.ini " +
		"noxfile.py pytest.ini Pipfile go.mod Cargo.toml pom.xml build.gradle build.gradle.kts build.sbt build.xml " +
		"CMakeLists.txt meson.build MODULE.bazel WORKSPACE Gemfile Rakefile composer.json phpunit.xml " +
		"phpunit.xml.dist mix.exs rebar.config Package.swift pubspec.yaml build.zig dune-project stack.yaml " +
		"deps.edn project.clj Project.toml DESCRIPTION .pre-commit-config.yaml"
)

func (t *tree) findInputs() {
	builds, services := strings.Fields(buildFiles), strings.Fields(otherCIFiles)
	for _, file := range t.files {
		name := path.Base(file)
		isBuild := slices.Contains(builds, name) || isOneOf(extension(file), "sln csproj fsproj cabal")
		switch {
		case isWorkflow(file) || file == gitlabFile || slices.Contains(services, file):
		case isOneOf(name, guidanceFiles) && isOneOf(path.Dir(file), ". .github docs"):
		case isBuild && !foreign.MatchString(file):
		default:
			continue
		}
		t.Inputs = append(t.Inputs, file)
	}
}

const gitlabFile = ".gitlab-ci.yml"

func isWorkflow(file string) bool {
	return strings.HasPrefix(file, ".") &&
		isOneOf(path.Dir(file), ".github/workflows .gitea/workflows .forgejo/workflows") &&
		isOneOf(extension(file), "yml yaml")
}
