package git

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Litter is what tools leave in a project that did not ignore it. This file has all the names that count as litter.

// origin says how the files of a toolRule come about, and so when they are work after all.
type origin int

const (
	// cached files are rewritten by any test run. Where the project tracks some, that is an accident.
	cached origin = iota + 1
	// produced files are installed or built. Where the project tracks some, it means to, and they are work.
	produced
	// vendored files are work, unless setup made their folder or the project ignores it.
	vendored
)

// toolRule recognises a file or a folder that a tool writes.
type toolRule struct {
	origin origin
	names  []string // patterns for its name; with a final slash, a folder or a link to one
	parent string   // if any, the name of the folder that it must lie in
	beside []string // if any, one of these must lie beside it
	holds  []string // if any, one of these must lie in it
}

const bytecodeFolder = "__pycache__"

// toolRules are tried in order.
var toolRules = []toolRule{
	{origin: cached, names: []string{
		bytecodeFolder + "/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".nyc_output/", ".parcel-cache/",
		".coverage", ".coverage.*.*.*", ".eslintcache", ".stylelintcache", "tsconfig*.tsbuildinfo",
		".phpunit.result.cache", ".DS_Store",
	}},
	{origin: produced, names: []string{
		"*.pyc", "*.pyo", "*.egg-info/", ".eggs/", ".venv/", ".tox/", ".nox/", ".hypothesis/", ".ipynb_checkpoints/",
		"node_modules/", "bower_components/", ".pnpm-store/", "*.tsbuildinfo",
	}},
	{origin: produced, names: []string{".next/", ".nuxt/", ".svelte-kit/", ".turbo/"}, beside: []string{"package.json"}},
	{origin: produced, names: []string{"target/"}, beside: []string{"pom.xml"}},
	{origin: produced, names: []string{".gradle/", ".kotlin/", "build/"}, beside: []string{
		"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts",
	}},
	{origin: produced, names: []string{"_/"}, parent: ".husky"},
	{origin: produced, names: []string{"*/"}, holds: []string{"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta/history"}},
	{origin: vendored, names: []string{"vendor/", "Pods/", ".gradle/"}},
}

// fixtureFolders hold the inputs of tests, which may be any of the above on purpose.
var fixtureFolders = []string{
	"*[Ff]ixture*", "[Tt]est[Dd]ata", "test[-_]data", "__mocks__", "__snapshots__",
}

// agentFolders are where agent CLIs keep a project's settings, and where a user's hooks write logs and state.
var agentFolders = []string{".claude", ".codex", ".gemini", ".grok", ".opencode", ".agents"}

// The entries of an agent's folder. One that is in neither list is doubtful.
var (
	agentWork = []string{
		"settings*.json", "config.toml", "opencode.json*", "hooks.json", "lsp.json", "*mcp.json",
		"CLAUDE*.md", "AGENTS*.md", "GEMINI*.md", "README*", "statusline*",
		"agent", "agents", "command", "commands", "extensions", "hooks", "output-styles", "plugin", "plugins",
		"policies", "prompts", "rules", "scripts", "skill", "skills", "tool", "tools",
	}
	agentState = []string{
		"*.jsonl", "*.lock", "*.pid", "cache", "log", "logs", "sessions", "state", "tmp", "worktrees",
	}
)

// isAgentLog is for a file in an agent's folder, given by the names that lead from there to it.
func isAgentLog(names []string) bool {
	extension := path.Ext(names[len(names)-1])
	if names[0] == "hooks" && extension == ".jsonl" {
		return true
	}
	return extension == ".log" && !strings.HasPrefix(names[0], "skill") // a skill may bring a sample
}

func holdsFixtures(dir string) bool {
	return matchesAny(fixtureFolders, path.Base(dir)) || strings.HasSuffix("/"+dir, "/test/resources")
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are well formed
		return matched
	})
}

// toolRuleFor returns the rule for the file or folder itself, whatever it lies in, or the zero rule.
func toolRuleFor(file string, folder bool) toolRule {
	name := filepath.Base(file)
	if folder {
		name += "/"
	}
	dir := filepath.Dir(file)
	for _, rule := range toolRules {
		named := matchesAny(rule.names, name) && (rule.parent == "" || rule.parent == filepath.Base(dir))
		if named && hasOneOf(dir, rule.beside) && hasOneOf(file, rule.holds) {
			return rule
		}
	}
	return toolRule{}
}

// hasOneOf is also true when there are no names.
func hasOneOf(dir string, names []string) bool {
	return names == nil || slices.ContainsFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) })
}

// ownedByTool reports whether the folder is one that a package manager or a compiler fills.
func ownedByTool(dir string) bool { return toolRuleFor(dir, true).origin != 0 }

// compiledFromSource reports whether the file is Python's cached bytecode of a source file that is there.
func compiledFromSource(file string) bool {
	dir := filepath.Dir(file)
	module, _, _ := strings.Cut(filepath.Base(file), ".")
	return filepath.Base(dir) == bytecodeFolder && exists(filepath.Join(filepath.Dir(dir), module+".py"))
}
