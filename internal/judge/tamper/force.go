package tamper

import (
	"path"
	"slices"
	"strings"
)

// Base returns a file as it was before the change, whether it changed or not, or nil if there was none.
type Base func(path string) []byte

// mostFollowed bounds the files that are read to learn what the gates run.
const mostFollowed = 40

// force is what the gates run in the end, through recipes, package scripts and hooks.
type force struct {
	base   Base
	files  map[string][]byte
	seen   map[string]bool // the texts that were followed
	words  map[string]bool
	hidden bool // a gate runs something that could not be followed, and so perhaps any checker
}

func followGates(gates []string, base Base) *force {
	f := &force{base: base, files: map[string][]byte{}, seen: map[string]bool{}, words: map[string]bool{}}
	for _, gate := range gates {
		f.follow(gate)
	}
	return f
}

func (f *force) runs(c checker) bool {
	return f.hidden || slices.ContainsFunc(strings.Fields(c.programs), func(word string) bool { return f.words[word] })
}

// taskFiles are where a runner finds its commands. All that such a file names counts as run.
var taskFiles = []struct{ programs, files string }{
	{"pre-commit pre_commit prek", ".pre-commit-config.yaml"},
	{"tox", "tox.ini tox.toml pyproject.toml setup.cfg"},
	{"nox", "noxfile.py"},
	{"just", "justfile Justfile .justfile"},
	{"task", "Taskfile.yml Taskfile.yaml"},
	{"rake", "Rakefile"},
	{"hatch poe pdm", "hatch.toml pyproject.toml"},
	{"turbo nx lerna lefthook mage invoke mise", ""},
}

func (f *force) follow(text string) {
	if f.seen[text] || f.hidden {
		return
	}
	f.seen[text] = true
	f.hidden = len(f.seen) > mostFollowed
	for _, word := range wordsOf(strings.ToLower(text)) {
		f.words[word] = true
	}
	g := readGates([]string{text})
	names := func(programs string) bool {
		return slices.ContainsFunc(g.words, func(word string) bool {
			return oneOf(path.Base(strings.TrimLeft(word, "@")), strings.Fields(programs)...)
		})
	}
	if names("make gmake MAKE") {
		f.hidden = f.hidden || names("cd -C -f")
		f.followMake(g.words)
	}
	if names("npm pnpm yarn bun run-s run-p npm-run-all concurrently") {
		f.hidden = f.hidden || names("cd -C -r -w --prefix --filter --recursive --workspace --workspaces workspaces")
		f.followScripts(g.words)
	}
	for _, runner := range taskFiles {
		if names(runner.programs) {
			f.follow(string(f.read(strings.Fields(runner.files)...)))
		}
	}
	for _, word := range g.words {
		script := path.Clean(word)
		lang := languageOf(script)
		if g.scripts[script] && (lang != unknown || path.Ext(script) == "") && !containsAny(script, "bin/", "$") {
			f.follow(string(f.lookUp(script)))
		}
	}
}

func (f *force) followMake(words []string) {
	content := f.read("GNUmakefile", "Makefile", "makefile")
	f.hidden = f.hidden || containsAny("\n"+string(content), "\ninclude ", "\n-include ")
	rules, defaultTarget := readMakefile(content)
	if !slices.ContainsFunc(words, func(word string) bool { return rules[word] != nil }) {
		words = append(words, defaultTarget)
	}
	f.follow(string(rules.text(rules.reach(words))))
}

func (f *force) followScripts(words []string) {
	scripts, _ := readPackage(f.read("package.json"))
	var roots []string
	for _, word := range words {
		// A pattern such as lint:* or /^lint:/ names every script that begins so.
		start := strings.TrimRight(strings.TrimLeft(strings.TrimPrefix(word, "npm:"), "/^"), ".*/$")
		for name := range scripts {
			matches := len(start) > 1 && start != word && hasPrefix(name, start)
			if matches || oneOf(name, start, "pre"+start, "post"+start) {
				roots = append(roots, name)
			}
		}
	}
	f.follow(string(scripts.text(scripts.reach(roots))))
}

// read returns the first of the files that exists. Without one, what the runner does is not known.
func (f *force) read(names ...string) []byte {
	for _, name := range names {
		if content := f.lookUp(name); content != nil {
			return content
		}
	}
	f.hidden = true
	return nil
}

func (f *force) lookUp(name string) []byte {
	content, known := f.files[name]
	f.hidden = f.hidden || !known && len(f.files) >= mostFollowed
	if !known && !f.hidden {
		content = f.base(name)
		f.files[name] = content
	}
	return content
}
