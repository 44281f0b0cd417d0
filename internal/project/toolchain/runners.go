package toolchain

import (
	"slices"
	"strings"
)

const withTestVerb = "go bun deno dotnet mix swift dart flutter sbt stack cabal lein bazel meson zig ng playwright"

// runnerOf names the test runner that the call starts, or returns "".
func runnerOf(c call) string {
	name, operands := c.program(), c.operands()
	verb := strings.Join(operands[:min(1, len(operands))], "")
	switch {
	case isOneOf(name, "pytest unittest jest vitest mocha ava tap jasmine karma rspec ctest phpunit pest bats prove"):
		return name
	case name == "py.test":
		return "pytest"
	case name == "_mocha":
		return "mocha"
	case isOneOf(name, "node tsx") && c.hasFlag("--test"):
		return "node"
	case isOneOf(name, "manage.py django-admin django") && verb == "test":
		return "django"
	case isOneOf(name, "react-scripts craco") && verb == "test":
		return "jest"
	case name == "cargo" && isOneOf(verb, "test nextest"):
		return name
	case isOneOf(name, "rake rails") && isOneOf(verb, "test spec"):
		return "rake"
	case isOneOf(name, "mvn mvnw") && hasAny(operands, "test verify package install"):
		return "maven"
	case isOneOf(name, "gradle gradlew") && hasAny(operands, "test check build"):
		return "gradle"
	case isOneOf(name, withTestVerb) && slices.Contains(operands, "test"):
		return name
	default:
		return ""
	}
}

func isTest(c call) bool { return runnerOf(c) != "" }

// familyOf is the Family of the projects that a runner tests. That of Node's runners is "node".
func familyOf(runner string) string {
	switch {
	case isOneOf(runner, "pytest unittest django"):
		return "python"
	case isOneOf(runner, "jest vitest mocha ava tap jasmine karma node bun ng playwright npm pnpm yarn"):
		return "node"
	case isOneOf(runner, "rake rspec"):
		return "ruby"
	case runner == "ctest":
		return "cmake"
	default:
		return runner
	}
}

// withoutBail returns the call of a Node runner without the flags that end it at the first failure.
func withoutBail(c call) call {
	var kept []arg
	for i, a := range c.args {
		isCount := i > 0 && isOneOf(c.args[i-1].text, "--bail -b") && strings.Trim(a.text, "0123456789") == ""
		if !isCount && !isOneOf(flagName(a.text), "--bail -b --fail-fast") {
			kept = append(kept, a)
		}
	}
	c.args = kept
	return c
}

// isGlue reports whether the call only prints, looks, or steers its script.
func isGlue(c call) bool {
	const anywhere = "echo printf true false : exit return set test [ cd pwd which command type tput trap shift"
	const inPassing = "find ls cat grep egrep tee wc sort uniq tr sed awk cut head tail read dirname git go xargs"
	return len(c.args) == 0 || isOneOf(c.program(), anywhere) ||
		isOneOf(c.program(), inPassing) && (c.isInner || c.feed != "" || isOneOf(c.program(), "find ls cat")) ||
		c.program() == "git" && hasAny(c.operands(), "ls-files") || c.hasFlag("--version")
}

// isInstall reports whether the call installs packages or programs.
func isInstall(c call) bool {
	const managers = "npm pnpm yarn bun pip pip3 uv poetry pipenv pdm pipx go cargo rustup gem bundle composer brew " +
		"apt apt-get corepack pre-commit"
	return isOneOf(c.program(), "curl wget sudo") || isOneOf(c.program(), "yarn bundle") && len(c.operands()) == 0 ||
		isOneOf(c.program(), managers) && hasAny(c.operands(), "install i ci add sync get download enable")
}
