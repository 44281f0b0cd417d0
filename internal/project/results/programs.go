package results

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	assignment  = lazy.Regexp(`^\w+=`)
	python      = lazy.Regexp(`^(python|pypy)[\d.]*$`)
	namesRunner = lazy.Regexp(`\b(pytest|unittest|get_runner|DiscoverRunner|jest|vitest|mocha|node:test|rspec|` +
		`minitest|test/unit|test_helper|ctest|mvnw?|gradlew?|tox|make|(go|cargo|npm|pnpm|yarn|bun)\W+(run\W+)?test)\b`)
	startsProcess = lazy.Regexp(`subprocess|child_process|execa|\b(system|spawn|popen|Open3)\b`)
)

// wrappers run the rest of their command, and end as it does. Each has the options that take a value.
var wrappers = map[string][]string{
	"env": {"-u"}, "exec": nil, "time": nil, "nice": {"-n"}, "timeout": {"-k", "-s"}, "xvfb-run": {"-s", "-n"},
	"npx": {"-p", "--package"}, "bunx": nil, "cross-env": nil, "dotenv": {"-e", "-c", "-v"}, "corepack": nil,
	"c8": coverageOptions, "nyc": coverageOptions,
	"uv run":     {"--with", "--group", "--extra", "--python", "-p", "--package", "--env-file"},
	"poetry run": nil, "pipenv run": nil, "coverage run": {"--source", "--rcfile", "--include", "--omit"},
	"bundle exec": nil, "npm exec": nil, "pnpm exec": nil, "yarn exec": nil, "bun x": nil,
}

var coverageOptions = []string{
	"-r", "--reporter", "--require", "-x", "--exclude", "-n", "--include", "--lines", "--branches", "--functions",
	"--statements",
}

// launchers start commands that are written where this package does not read.
var launchers = []string{
	"just", "task", "mage", "nox", "hatch", "pdm", "poe", "invoke", "turbo", "nx", "lerna", "run-p", "concurrently",
	"wireit", "gulp", "grunt", "docker", "xargs", "eval", "source", ".", "composer", "mise", "ninja", "gotestsum",
}

// unwrapped returns a command without the variables and the wrappers before its program.
func unwrapped(words []string) []string {
	for len(words) > 0 {
		name := path.Base(words[0])
		valued, wraps := wrappers[name]
		size := 1
		if !wraps && len(words) > 1 {
			valued, wraps = wrappers[name+" "+words[1]]
			size = 2
		}
		module := slices.Index(words, "-m")
		switch {
		case assignment.MatchString(words[0]):
			words = words[1:]
		case wraps:
			words = afterOptions(words[size:], valued)
			if name == "timeout" && len(words) > 0 {
				words = words[1:]
			}
		case (python.MatchString(name) || hasPrefix(name, "$")) && module > 0 &&
			len(afterOptions(words[1:module], []string{"-W", "-X"})) == 0:
			words = words[module+1:]
		case python.MatchString(name), name == "ruby", name == "node" && !slices.Contains(words, "--test"):
			script := afterOptions(words[1:], []string{"-W", "-X", "-I", "-r", "--require", "--import"})
			if len(script) == 0 || slices.Contains(words, "-c") || slices.Contains(words, "-e") {
				return words
			}
			return script
		default:
			return words
		}
	}
	return nil
}

func afterOptions(words, valued []string) []string {
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		if slices.Contains(valued, words[0]) && len(words) > 1 {
			words = words[1:]
		}
		words = words[1:]
	}
	return words
}

// runners has each runner by its program, or by its program and first argument.
var runners = map[string]string{
	"pytest": pytest, "py.test": pytest,
	"unittest": unittest, "manage.py test": unittest, "django test": unittest, "django-admin test": unittest,
	"go test": goTest, "cargo test": cargo, "cargo t": cargo,
	"jest": jest, "jest.js": jest, "react-scripts test": jest, "craco test": jest,
	"vitest": vitest, "mocha": mocha, "_mocha": mocha, "mocha.js": mocha, "bun test": bun,
	"mvn": maven, "mvnw": maven, "gradle": gradle, "gradlew": gradle,
	"ctest": ctest, "rspec": rspec, "rails test": minitest,
}

func runnerOf(name string, args []string) string {
	first := slices.IndexFunc(args, func(arg string) bool { return !hasPrefix(arg, "-", "+") })
	switch {
	case (name == "node" || name == "tsx") && slices.Contains(args, "--test"):
		return nodeTest
	case first >= 0 && runners[name+" "+args[first]] != "":
		return runners[name+" "+args[first]]
	}
	return runners[name]
}

// roleOf judges a program that is neither a runner nor one whose commands can be followed.
func (t *tracer) roleOf(words []string, dir string) role {
	name := path.Base(words[0])
	switch {
	case slices.Contains([]string{"echo", "printf", "true", ":", "cd", "export", "set", "unset", "tee"}, name):
		return harmless
	case name == "exit" && (len(words) == 1 || isNumber(words[1]) || words[1] == "$?"):
		return harmless
	case slices.Contains([]string{"mkdir", "rm", "cp", "mv", "touch", "cat", "chmod"}, name):
		return chore
	case slices.Contains(launchers, name), strings.HasPrefix(words[0], "$"):
		return launcher
	case !slices.Contains(words, "install") && passesRunner(words[1:]):
		return launcher
	}
	text := t.files.script(dir, words[0])
	switch {
	case !namesRunner.MatchString(text):
		return other
	case startsProcess.MatchString(text):
		return launcher
	}
	return program
}

// passesRunner reports whether the arguments of an unknown program look like a test command.
func passesRunner(args []string) bool {
	for i, arg := range args {
		if runnerOf(arg, args[i+1:min(i+2, len(args))]) != "" || arg == "test" && i > 0 && args[i-1] == "npm" {
			return true
		}
	}
	return false
}
