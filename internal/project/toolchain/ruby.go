package toolchain

import (
	"regexp"
	"slices"
	"strings"
)

// ruby takes each outermost project: its specs with RSpec, and its tests with Rails or Rake.
func (t *tree) ruby() {
	var taken []string
	for _, dir := range t.dirs("Gemfile", "Rakefile", ".rspec") {
		if nearest(taken, dir) != "" && !t.has(dir, "Gemfile") {
			continue
		}
		taken = append(taken, dir)
		if t.hasTests(dir, "spec", "rb") {
			test := "rspec"
			if strings.Contains(t.text(dir, ".rspec", "spec/spec_helper.rb"), "--fail-fast") {
				test += " --no-fail-fast"
			}
			t.addRuby("rspec", dir, test)
		}
		switch {
		case !t.hasTests(dir, "test", "rb"):
		case t.has(dir, "bin/rails") && t.has(dir, "config/application.rb"):
			t.addRuby("rake", dir, "rails test")
		case t.has(dir, "Rakefile"):
			t.addRuby("rake", dir, "rake test")
		default:
			t.note(dir, "Rakefile", "is missing, so nothing says how the tests run")
		}
	}
}

// hasTests reports whether a folder of the project holds test files with one of the extensions.
func (t *tree) hasTests(dir, folder string, extensions ...string) bool {
	start := prefix(dir) + prefix(folder)
	return slices.ContainsFunc(t.TestFiles, func(file string) bool {
		return strings.HasPrefix(file, start) && slices.Contains(extensions, extension(file))
	})
}

// addRuby first tries the gems that the owner has, which may be enough for the tests though not for the Gemfile.
// The last way installs into the worktree, since a gate may not write among the owner's gems.
func (t *tree) addRuby(tool, dir, test string) {
	found := newProject(tool, dir, "", test)
	if t.has(dir, "Gemfile") {
		const local = "BUNDLE_PATH=vendor/bundle bundle "
		unbundled := found
		unbundled.Else = new(newProject(tool, dir, local+"install", local+"exec "+test))
		found = newProject(tool, dir, "", "bundle exec "+test)
		found.Else = &unbundled
	}
	t.Projects = append(t.Projects, found)
}

// followRake follows what a task needs, and the commands that it gives to sh. A task that a library defines is a leaf.
func (b *cookbook) followRake(c call) (found []*recipe) {
	from, text := b.first(c.dir, "Rakefile")
	names := slices.DeleteFunc(c.operands(), isAssignment)
	if len(names) == 0 {
		names = []string{"default"}
	}
	for _, name := range names {
		// The task reaches to the next line that is indented by less than two spaces.
		task := regexp.MustCompile(`(?m)^ *task[ (]+[:"']?` + regexp.QuoteMeta(name) + `\b(.*)((?:\n(?:  .*)?)*)`)
		match := task.FindStringSubmatch(text)
		if match == nil && len(names) == 1 {
			return nil
		}
		lines := []string{"rake " + quote(name)}
		if match != nil {
			lines = rakeCommands(match[1], match[2])
		}
		command := join(written(c.wrapper), "rake", name)
		head := recipe{kind: otherTask, name: name, from: from, dir: c.dir, command: command}
		if match == nil {
			head.name = ""
		}
		found = append(found, b.fill(head, nil, lines...))
	}
	return found
}

func rakeCommands(head, body string) (lines []string) {
	needs, _, _ := strings.Cut(head, " do")
	needs, _, _ = strings.Cut(needs, "{")
	for _, need := range regexp.MustCompile(`\w[\w:]+`).FindAllString(needs, -1) {
		lines = append(lines, "rake "+need)
	}
	shell := regexp.MustCompile(`\b(?:sh|system|exec)[ (]+(?:"([^"]*)"|'([^']*)')`)
	for _, match := range shell.FindAllStringSubmatch(head+body, -1) {
		lines = append(lines, fillIn(match[1]+match[2], "#{", "}", func(string) string { return unknownValue }))
	}
	return lines
}
