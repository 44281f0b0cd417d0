package toolchain

import (
	"slices"
	"strings"
)

// linter is a program that checks lint, format or types. Its lists are divided by spaces.
type linter struct {
	name   string // with its subcommand
	family string // "python", "node", "ruby", "go" or "cargo", if it is installed with a project's packages
	fixes  string // the flags with which it rewrites files
	checks string // the flags that make it check, if it needs one; the first is the usual one
	files  string // the extensions that it reads, if it must be told which files to read
}

const (
	ruffFixes    = "--fix --fix-only --unsafe-fixes --exit-non-zero-on-fix --exit-non-zero-on-format --add-noqa"
	biomeFixes   = "--write --apply --apply-unsafe --fix --unsafe"
	rubocopFixes = "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all --fix-layout " +
		"--auto-gen-config --regenerate-todo"
	webFiles = "js jsx mjs cjs ts tsx"
)

var linters = []linter{
	{name: "ruff format", family: "python", fixes: ruffFixes, checks: "--check --diff", files: "py pyi"},
	{name: "ruff check", family: "python", fixes: ruffFixes, files: "py pyi"},
	{name: "ruff", family: "python", fixes: ruffFixes, files: "py pyi"},
	{name: "black", family: "python", checks: "--check", files: "py pyi"},
	{name: "isort", family: "python", checks: "--check-only --check -c", files: "py"},
	{name: "yapf", family: "python", fixes: "-i --in-place", checks: "--diff -d", files: "py"},
	{name: "autopep8", family: "python", fixes: "-i --in-place", checks: "--exit-code", files: "py"},
	{name: "autoflake", family: "python", fixes: "-i --in-place", checks: "--check --check-diff -c", files: "py"},
	{name: "flake8", family: "python", files: "py"},
	{name: "pylint", family: "python", files: "py"},
	{name: "pyflakes", family: "python", files: "py"},
	{name: "pycodestyle", family: "python", files: "py"},
	{name: "pydocstyle", family: "python", files: "py"},
	{name: "bandit", family: "python", files: "py"},
	{name: "mypy", family: "python", fixes: "--install-types --non-interactive", files: "py"},
	{name: "pyright", family: "python"},
	{name: "basedpyright", family: "python", fixes: "--writebaseline"},
	{name: "ty check", family: "python", fixes: "--fix --add-ignore"},
	{name: "pyrefly check", family: "python", fixes: "--suppress-errors"},
	{name: "codespell", family: "python", fixes: "-w --write-changes", files: "*"},
	{name: "yamllint", family: "python", files: "yml yaml"},
	{name: "djlint", family: "python", fixes: "--reformat", files: "html"},

	{name: "prettier", family: "node", fixes: "--write -w", checks: "--check -c --list-different -l", files: "*"},
	{name: "oxfmt", family: "node", fixes: "--write", checks: "--check --list-different"},
	{name: "eslint", family: "node", fixes: "--fix --suppress-all --prune-suppressions", files: webFiles},
	{name: "oxlint", family: "node", fixes: "--fix --fix-suggestions --fix-dangerously"},
	{name: "stylelint", family: "node", fixes: "--fix", files: "css scss"},
	{name: "tslint", family: "node", fixes: "--fix"},
	{name: "standard", family: "node", fixes: "--fix"},
	{name: "xo", family: "node", fixes: "--fix"},
	{name: "jshint", family: "node", files: "js"},
	{name: "markdownlint", family: "node", fixes: "--fix -f", files: "md"},
	{name: "markdownlint-cli2", family: "node", fixes: "--fix", files: "md"},
	{name: "biome check", family: "node", fixes: biomeFixes},
	{name: "biome lint", family: "node", fixes: biomeFixes},
	{name: "biome format", family: "node", fixes: biomeFixes},
	{name: "biome ci", family: "node"},
	{name: "dprint check", family: "node"},
	{name: "next lint", family: "node", fixes: "--fix"},
	{name: "ng lint", family: "node", fixes: "--fix"},
	{name: "vue-cli-service lint", family: "node", fixes: "--fix", checks: "--no-fix"},
	{name: "tsc", family: "node", checks: "--noEmit"},
	{name: "tsgo", family: "node", checks: "--noEmit"},
	{name: "vue-tsc", family: "node", checks: "--noEmit"},
	{name: "svelte-check", family: "node"},
	{name: "astro check", family: "node"},
	{name: "tsd", family: "node"},
	{name: "tstyche", family: "node"},

	{name: "go vet", family: "go"},
	{name: "golangci-lint run", family: "go", fixes: "--fix"},
	{name: "golangci-lint fmt", family: "go", checks: "--diff -d"},
	{name: "staticcheck", family: "go"},
	{name: "revive", family: "go"},
	{name: "errcheck", family: "go"},
	{name: "gofmt", fixes: "-w", checks: "-l", files: "go"},
	{name: "gofumpt", fixes: "-w", checks: "-l", files: "go"},
	{name: "goimports", fixes: "-w", checks: "-l", files: "go"},

	{name: "cargo fmt", checks: "--check"},
	{name: "cargo clippy", family: "cargo", fixes: "--fix --allow-dirty --allow-staged"},
	{name: "cargo check", family: "cargo"},
	{name: "rustfmt", checks: "--check", files: "rs"},

	{name: "rubocop", family: "ruby", fixes: rubocopFixes},
	{name: "standardrb", family: "ruby", fixes: "--fix --fix-unsafely --generate-todo"},

	{name: "clang-format", fixes: "-i", checks: "--Werror -Werror", files: "c cc cpp cxx h hh hpp"},
	{name: "shellcheck", files: "sh"},
	{name: "shfmt", fixes: "-w --write", checks: "-d --diff", files: "sh"},
	{name: "typos", fixes: "-w --write-changes"},
	{name: "actionlint"},
	{name: "stylua", checks: "--check -c", files: "lua"},
	{name: "luacheck", files: "lua"},
	{name: "deno fmt", checks: "--check"},
	{name: "deno lint", fixes: "--fix"},
	{name: "deno check"},
	{name: "mix format", checks: "--check-formatted"},
	{name: "dotnet format", checks: "--verify-no-changes"},
	{name: "zig fmt", checks: "--check"},
	{name: "terraform fmt", checks: "-check --check"},
	{name: "php-cs-fixer fix", checks: "--dry-run"},
	{name: "pint", checks: "--test"},
	{name: "phpcs"},
	{name: "phpstan", fixes: "--generate-baseline --fix"},
}

// shortName is what a target for this linter alone would be called, such as "ruff" or "clippy".
func (l linter) shortName() string { return strings.Fields(strings.TrimPrefix(l.name, "cargo "))[0] }

// listsOnly reports whether the linter ends with 0 even when it has named files that are not formatted.
func (l linter) listsOnly() bool { return l.checks == "-l" }

// readsTypes reports whether a change to one package can fail the check of another.
func (l linter) readsTypes() bool {
	return isOneOf(l.name, "tsc tsgo vue-tsc svelte-check tsd tstyche")
}

// lint is a call of a linter.
type lint struct {
	call
	linter
	start int // where the arguments begin, after the program and its subcommand
}

// asLint reports false if the call is of no known linter, or only asks about the program.
func asLint(c call) (lint, bool) {
	if c.hasFlag("--version -version -V --help -h --init") || len(c.args) == 0 {
		return lint{}, false
	}
	words := c.words()
	switch join(c.program(), strings.Join(words[1:min(2, len(words))], "")) {
	case "go fmt":
		c.args = plain("gofmt -w .")
	case "rake rubocop":
		c.args = plain("rubocop")
	case "rake standard":
		c.args = plain("standardrb")
	}
	start := 1
	if len(c.args) > 1 && strings.HasPrefix(c.args[1].text, "+") { // a toolchain of Rust's
		start++
	}
	withSubcommand := c.program() + " " + strings.Join(c.words()[start:min(start+1, len(c.args))], "")
	for _, l := range linters {
		if l.name == withSubcommand {
			return lint{c, l, start + 1}, true
		}
		if l.name == c.program() {
			return lint{c, l, start}, true
		}
	}
	return lint{}, false
}

// rewrites reports whether the call may change files.
func (l lint) rewrites() bool {
	return l.hasFlag(l.fixes) || l.checks != "" && !l.hasFlag(l.checks) && !l.listsOnly()
}

// decidesNothing reports whether the call never ends, cannot fail, or looks only at what git has staged or changed.
func (l lint) decidesNothing() bool {
	const never = "--watch --exit-zero --staged --changed --emitDeclarationOnly --clean --print-config --showConfig"
	return l.isTolerated || l.hasFlag(never) || l.readsTypes() && l.hasFlag("-w") ||
		strings.Contains(l.feed+written(l.args), "git diff")
}

// checking returns the call in the form that changes nothing.
func (l lint) checking() lint {
	drops := l.fixes
	if l.listsOnly() {
		drops += " -d"
	}
	l.args = slices.DeleteFunc(slices.Clone(l.args), func(a arg) bool { return isOneOf(flagName(a.text), drops) })
	if l.checks != "" && !l.hasFlag(l.checks) {
		l = l.with(strings.Fields(l.checks)[0])
	}
	switch {
	case l.name == "clang-format" && !l.hasFlag("--dry-run -n"):
		return l.with("--dry-run")
	case l.name == "autopep8" && !l.hasFlag("--diff -d"):
		return l.with("--diff")
	default:
		return l
	}
}

// with adds a flag before the other arguments.
func (l lint) with(flag string) lint {
	at := l.start
	if len(l.args) > at && isOneOf(l.args[at].text, "-b --build") && l.readsTypes() { // which must come first
		at++
	}
	l.args = slices.Insert(slices.Clone(l.args), at, plain(flag)...)
	return l
}

// The flags that change only how a linter reports, alone or with a value.
const (
	cosmeticFlags = "-- --all --diff -v --verbose -q --color --no-color --pretty --cache --no-cache --force-exclude " +
		"--show-fixes --show-source --statistics --count --no-fix --ignore-unknown --locked --parallel"
	cosmeticValues = "--output-format --format --out-format --timeout --log-level --loglevel --cache-location"
)

// key is the same for two calls that check the same thing.
func (l lint) key() string {
	words := []string{l.dir, l.name, l.feed}
	rest := l.words()[l.start:]
	for i, word := range rest {
		isValue := i > 0 && isOneOf(rest[i-1], cosmeticValues)
		isDefault := isOneOf(word, ". ./ ./...") || l.listsOnly() && word == "-e" ||
			l.readsTypes() && isOneOf(word, "-p --project tsconfig.json ./tsconfig.json")
		isCosmetic := isOneOf(flagName(word), join(cosmeticFlags, cosmeticValues, l.checks))
		if !isValue && !isCosmetic && !isDefault {
			words = append(words, strings.TrimSuffix(strings.TrimPrefix(word, "./"), "/"))
		}
	}
	slices.Sort(words[3:])
	return strings.Join(words, "\x00")
}
