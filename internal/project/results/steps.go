package results

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/sanitize"
)

// role is what a step can mean for the tests of a command.
type role int

const (
	other    role = iota // It may fail, and runs no tests, like a compiler.
	chore                // It moves files about, like mkdir.
	harmless             // It checks nothing, like echo.
	launcher             // It may start anything, and what it starts cannot be read.
	program              // It is a script that holds or loads tests, and starts no other process.
	tester               // It is a runner.
)

// step is one program that a command starts, itself or through a script, a recipe or tox.
type step struct {
	words  []string // As written, with variables and wrappers.
	args   []string // The runner's own arguments.
	dir    string   // From the root.
	role   role
	runner string
	stops  bool   // If it fails, the next step does not run.
	red    bool   // It is known to have failed.
	suite  *suite // What it reported.
}

func (s *step) String() string { return "`" + sanitize.Line(strings.Join(s.words, " "), 60) + "`" }

// silent reports whether the step is a runner of which nothing was read.
func (s *step) silent() bool { return s.role == tester && s.suite == nil }

// These limits end the reading of scripts that call themselves. What is left counts as a launcher.
const (
	maxCommands = 500
	maxText     = 16 << 10
)

// tracer follows a command into the scripts and recipes that it names.
type tracer struct {
	files    *checkout
	output   []string
	commands int
	vouched  bool // The gate names a JUnit report.
}

func stepsOf(r Run, files *checkout, output []string) []*step {
	t := &tracer{files: files, output: output, vouched: len(r.JUnit) > 0}
	return t.script(r.Command, ".")
}

func (t *tracer) script(text, dir string) []*step {
	var steps []*step
	var outer []string // The folders to which subshells return.
	for _, c := range splitShell(text) {
		words := c.words
		for len(words) > 0 && (words[0] == "{" || words[0] == "}") {
			words = words[1:]
		}
		if len(words) == 2 && words[0] == "cd" && !strings.Contains(words[1], "$") {
			dir = t.files.join(dir, words[1])
		}
		if len(words) > 0 {
			steps = append(steps, t.command(words, dir)...)
		}
		switch {
		case c.then == "&&":
			stopAfter(steps)
		case c.then == "(":
			outer = append(outer, dir)
		case c.then == ")" && len(outer) > 0:
			dir, outer = outer[len(outer)-1], outer[:len(outer)-1]
		}
	}
	return steps
}

func stopAfter(steps []*step) {
	if len(steps) > 0 {
		steps[len(steps)-1].stops = true
	}
}

// command returns the steps of a simple command.
func (t *tracer) command(words []string, dir string) []*step {
	s := &step{words: words, dir: dir, role: launcher}
	t.commands++
	if t.commands > maxCommands || len(strings.Join(words, " ")) > maxText {
		return []*step{s}
	}
	bare := unwrapped(words)
	if len(bare) == 0 {
		s.role = harmless
		return []*step{s}
	}
	name, args := path.Base(bare[0]), bare[1:]
	s.runner, s.args = runnerOf(name, args), args
	if s.runner != "" {
		s.role = tester
		return []*step{s}
	}
	inner, follows := t.follow(bare, dir)
	if !follows {
		s.role = t.roleOf(bare, dir)
	}
	if t.vouched && isOwnRunner(inner) {
		s.role, inner = program, nil
	}
	if len(inner) == 0 {
		return []*step{s}
	}
	s.role = harmless // It stays for its arguments and variables, which may ask for an early stop.
	return append([]*step{s}, inner...)
}

// isOwnRunner reports whether a script loops over tests by itself, with no runner that is known.
func isOwnRunner(steps []*step) bool {
	loops := func(s *step) bool { return slices.Contains([]string{"for", "while", "until"}, s.words[0]) }
	return slices.ContainsFunc(steps, loops) && !slices.ContainsFunc(steps, func(s *step) bool { return s.role == tester })
}

var shellScript = lazy.Regexp(`^#!.*\b(ba|da|z)?sh\b`)

// follow returns the steps behind a program that only starts others. They are nil when they cannot be read.
func (t *tracer) follow(words []string, dir string) (steps []*step, follows bool) {
	name, args := path.Base(words[0]), words[1:]
	switch name {
	case "npm", "pnpm", "yarn", "bun":
		return t.packageManager(name, args, dir)
	case "run-s", "npm-run-all":
		return t.packageScripts(args, dir), true
	case "make", "gmake":
		return t.make(args, dir), true
	case "rake":
		return t.rake(args, dir), true
	case "tox":
		return t.tox(dir), true
	case "sh", "bash", "dash", "zsh":
		at := slices.IndexFunc(args, func(arg string) bool { return !hasPrefix(arg, "-", "pipefail") })
		if at < 0 {
			return nil, true
		}
		if at > 0 && strings.HasSuffix(args[at-1], "c") {
			return t.script(args[at], dir), true
		}
		return t.scriptFile(t.files.text(dir, args[at]), args[at+1:], dir), true
	}
	if strings.Contains(words[0], "/") {
		text := t.files.script(dir, words[0])
		if shellScript.MatchString(text) {
			return t.scriptFile(text, args, dir), true
		}
	}
	return nil, false
}

func (t *tracer) scriptFile(text string, args []string, dir string) []*step {
	given := quoted(args)
	return t.script(strings.NewReplacer(`"$@"`, given, `$@`, given, `$*`, given).Replace(text), dir)
}

func quoted(words []string) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(" " + sanitize.ShellWord(word))
	}
	return text.String()
}
