package tamper

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

type language int

const (
	unknown language = iota
	golang
	python
	javascript
	rust
	java
	ruby
	shell
)

func languageOf(file string) language {
	switch path.Ext(file) {
	case ".go":
		return golang
	case ".py":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript
	case ".rs":
		return rust
	case ".java":
		return java
	case ".rb":
		return ruby
	case ".sh", ".bash", ".bats":
		return shell
	}
	return unknown
}

// role is what a file is to the tests, going by the runners' default names.
type role int

const (
	ordinary    role = iota
	testFile         // a runner collects tests from it
	support          // code that tests call
	fixture          // data that tests read, whatever it looks like
	inlineTests      // product code that may hold tests, so it cannot be restored
)

func roleOf(file string) role {
	dirs, base := strings.Split(path.Dir(file), "/"), path.Base(file)
	under := func(names ...string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return slices.Contains(names, dir) })
	}
	lang := languageOf(file)
	inTests := under("test", "tests", "__tests__") || lang == ruby && under("spec")
	switch {
	case foreign(file):
		return ordinary
	case under("testdata", "__fixtures__", "__snapshots__", "__mocks__"),
		under("fixtures") && (inTests || under("spec")), isExpectation(file):
		return fixture
	case lang == rust && (!inTests || slices.Index(dirs, "tests") > slices.Index(dirs, "src") && under("src")):
		return inlineTests
	case collected(lang, dirs, strings.TrimSuffix(base, path.Ext(base)), inTests), hasSuffix(base, ".bats"):
		return testFile
	case base == "conftest.py", inTests && lang != unknown:
		return support
	case inTests:
		return fixture
	}
	return ordinary
}

// foreign reports whether the file is a dependency or a tool's cache.
func foreign(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return oneOf(dir, "node_modules", "vendor", "site-packages", "__pycache__", ".pytest_cache")
	})
}

func collected(lang language, dirs []string, stem string, inTests bool) bool {
	switch lang {
	case golang:
		hidden := func(name string) bool { return name != "." && hasPrefix(name, "_", ".") }
		return hasSuffix(stem, "_test") && !hidden(stem) && !slices.ContainsFunc(dirs, hidden)
	case python:
		return hasPrefix(stem, "test_") || hasSuffix(stem, "_test") || oneOf(stem, "test", "tests")
	case javascript:
		return inTests || stem == "test" || hasPrefix(stem, "test-") ||
			hasSuffix(stem, ".test", ".spec", "_test", "-test")
	case rust:
		return inTests
	case java:
		return hasSuffix(stem, "Test", "Tests", "TestCase") ||
			inTests && (hasPrefix(stem, "Test") || hasSuffix(stem, "IT"))
	case ruby:
		return hasPrefix(stem, "test_") || hasSuffix(stem, "_test", "_spec")
	case shell:
		return inTests || oneOf(stem, "test", "tests") ||
			hasPrefix(stem, "test_", "test-") || hasSuffix(stem, "_test", "-test", ".test")
	}
	return false
}

func oneOf(s string, values ...string) bool { return slices.Contains(values, s) }

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return strings.HasSuffix(s, p) })
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

// Unparsable is a text that no programming language accepts. It opens PHP's tag, without which PHP would only print it.
const Unparsable = "<?php )]} this file was made unparsable, to see whether the gate reads it {[(\n"

// sourceExtensions are those of files that a compiler or an interpreter reads.
var sourceExtensions = strings.Fields(`
	c h cc cpp cxx hh hpp hxx m mm cu s asm go rs zig nim d v swift java kt scala groovy clj cljs cljc cs fs vb
	py pyx rb php pl pm lua tcl r jl dart ex exs erl hrl hs ml mli elm gleam cr f f90 pas adb ads lisp el scm rkt
	js jsx mjs cjs ts tsx mts cts vue svelte astro coffee sh bash zsh fish ps1 awk sol tf nix`)

// IsSource reports whether the file is the product's own code: not prose or data, and no test or part of a gate,
// which would turn that gate red whatever it tests. content is called only for a name that does not tell.
func IsSource(file string, gates []string, content func() []byte) bool {
	role, name := roleOf(file), path.Base(file)
	if role != ordinary && role != inlineTests || foreign(file) || readGates(gates).formatOf(file) != notGate {
		return false
	}
	if oneOf(name, "setup.py", "build.rs", "noxfile.py") || containsAny(name, ".config.", ".d.ts") ||
		strings.HasPrefix(name, ".") {
		return false
	}
	if extension := path.Ext(name); extension != "" {
		return slices.Contains(sourceExtensions, strings.ToLower(extension[1:]))
	}
	return bytes.HasPrefix(content(), []byte("#!"))
}
