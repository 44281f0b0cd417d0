package results

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/lazy"
)

// packageManager follows npm, pnpm, yarn or bun into a script of package.json.
func (t *tracer) packageManager(tool string, args []string, dir string) (steps []*step, follows bool) {
	own := until(args, func(arg string) bool { return arg == "--" })
	var words []string
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		switch {
		case i >= len(own):
			words = append(words, args[i+1:]...)
			i = len(args)
		case hasPrefix(option, "--workspace", "--recursive", "--filter"), option == "workspaces", option == "workspace",
			slices.Contains([]string{"-r", "-w", "-ws", "-F"}, option):
			return nil, true
		case slices.Contains([]string{"--prefix", "--cwd", "--dir", "-C"}, option):
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
			dir = t.files.join(dir, value)
		case !hasPrefix(option, "-") || tool != "npm" && len(words) > 0 && words[len(words)-1] != "run":
			words = append(words, args[i])
		}
	}
	if len(words) > 0 && (words[0] == "run" || words[0] == "run-script") {
		words = words[1:]
	}
	if len(words) == 0 {
		return nil, false
	}
	if words[0] == "t" {
		words[0] = "test"
	}
	steps = t.packageScript(words[0], words[1:], dir)
	if steps == nil && tool != "npm" && runners[words[0]] != "" { // These tools also start installed programs.
		steps = t.command(words, dir)
	}
	return steps, steps != nil || !slices.Contains([]string{"install", "ci", "i", "audit"}, words[0])
}

// packageScript returns the steps of a script and of those that run before and after it, or nil if there is none.
func (t *tracer) packageScript(name string, args []string, dir string) []*step {
	scripts := gjson.Get(t.files.text(dir, "package.json"), "scripts").Map()
	if !scripts[name].Exists() {
		return nil
	}
	var steps []*step
	own := scripts[name].Str + quoted(args)
	for _, script := range []string{scripts["pre"+name].Str, own, scripts["post"+name].Str} {
		stopAfter(steps)
		steps = append(steps, t.script(script, dir)...)
	}
	return steps
}

// packageScripts follows run-s. An option or a pattern is no script, and makes the whole unreadable.
func (t *tracer) packageScripts(names []string, dir string) []*step {
	var steps []*step
	for _, name := range names {
		inner := t.packageScript(name, nil, dir)
		if inner == nil {
			return nil
		}
		stopAfter(steps)
		steps = append(steps, inner...)
	}
	return steps
}

var (
	rakeDefault = lazy.Regexp(`(?m)^\s*task[ (]+:?default(?::| *=>) *(?:%[iw])?(.*)$`)
	rakeName    = lazy.Regexp(`\w+(?::\w+)*`)
	rakeOwnTask = lazy.Regexp(`(?m)^\s*task[ (]+[:"']?(test|spec)\b|\.enhance\b`)
)

// rake knows the tasks that RSpec and minitest define. A Rakefile is a program, so any other task is a launcher.
func (t *tracer) rake(args []string, dir string) []*step {
	rakefile := t.files.text(dir, "Rakefile", "rakefile", "Rakefile.rb")
	if rakeOwnTask.MatchString(rakefile) {
		return nil
	}
	tasks := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.ContainsAny(arg, "-=") })
	if len(tasks) == 0 {
		for _, found := range rakeDefault.FindAllStringSubmatch(rakefile, -1) {
			tasks = append(tasks, rakeName.FindAllString(found[1], -1)...)
		}
	}
	var steps []*step
	for _, task := range tasks {
		s := &step{words: []string{"rake", task}, dir: dir, role: launcher, stops: true}
		switch task {
		case "spec":
			s.role, s.runner = tester, rspec
		case "test":
			s.role, s.runner = tester, minitest
		case "rubocop", "standard", "compile":
			s.role = other
		}
		steps = append(steps, s)
	}
	return steps
}
