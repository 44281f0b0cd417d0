package toolchain

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const hooksFile = ".pre-commit-config.yaml"

// hook is one of pre-commit's.
type hook struct {
	ID            string
	Entry         string
	Language      string
	Args          []string
	Files         string
	Exclude       string
	Stages        []string
	PassFilenames *bool `yaml:"pass_filenames"`
}

// hooks lists those that run before a commit or a push.
func (b *cookbook) hooks() (hooks []hook) {
	var config struct {
		Exclude string
		Repos   []struct{ Hooks []hook }
	}
	_, text := b.first(".", hooksFile)
	_ = yaml.Unmarshal([]byte(text), &config) // what cannot be read declares nothing
	for _, repo := range config.Repos {
		for _, h := range repo.Hooks {
			if config.Exclude != "" {
				h.Exclude = strings.TrimPrefix(h.Exclude+"|"+config.Exclude, "|")
			}
			if len(h.Stages) == 0 || hasAny(h.Stages, "commit pre-commit push pre-push") {
				hooks = append(hooks, h)
			}
		}
	}
	return hooks
}

// hookEntries are the commands of the published hooks whose ids are not the names of their programs.
var hookEntries = map[string]string{
	"ruff": "ruff check --force-exclude", "ruff-check": "ruff check --force-exclude",
	"ruff-format": "ruff format --force-exclude", "black-jupyter": "black",
	"mypy":        "mypy --ignore-missing-imports --scripts-are-modules",
	"prettier":    "prettier --write --ignore-unknown",
	"biome-check": "biome check --write", "biome-lint": "biome lint --write", "biome-format": "biome format --write",
	"biome-ci": "biome ci", "fmt": "cargo fmt", "clippy": "cargo clippy", "cargo-check": "cargo check",
	"go-fmt": "gofmt -w", "go-imports": "goimports -w", "go-vet": "go vet ./...",
	"golangci-lint": "golangci-lint run --fix", "golangci-lint-full": "golangci-lint run --fix",
	"rubocop": "rubocop --autocorrect", "typos": "typos --write-changes", "markdownlint-fix": "markdownlint --fix",
}

func (h hook) command() string {
	entry := cmp.Or(h.Entry, hookEntries[h.ID], h.ID)
	if h.Entry == "" && h.ID == "mypy" && len(h.Args) > 0 { // they replace its usual ones
		entry = "mypy"
	}
	return join(entry, quoteAll(h.Args))
}

// onlyChecks reports whether the hook is known to leave the files as they are.
func (b *cookbook) onlyChecks(h hook) bool {
	if isOneOf(h.Language, "pygrep fail") {
		return true
	}
	r := b.inline(".", h.command())
	isKnown := slices.ContainsFunc(r.leaves(), isLint) || isCheckName(h.ID) || h.ID == "debug-statements" ||
		h.Entry == "" && isOneOf(strings.Split(h.ID, "-")[0], "check detect validate forbid python rst")
	return isKnown && !slices.ContainsFunc(r.leaves(), runsHooks) && b.isHarmless(r)
}

func isLint(c call) bool {
	_, found := asLint(c)
	return found
}

func runsHooks(c call) bool { return isOneOf(c.program(), "pre-commit prek") }

// hooksOnlyCheck reports whether a call of pre-commit runs only hooks that leave the files as they are.
func (b *cookbook) hooksOnlyCheck(c call) bool {
	operands, hooks := c.operands(), b.hooks()
	if len(operands) > 0 && operands[0] != "run" || c.hasFlag("-c --config --hook-stage") || len(hooks) == 0 {
		return false
	}
	var skipped []string
	for _, assignment := range c.env {
		list, isSkip := strings.CutPrefix(assignment, "SKIP=")
		if isSkip {
			skipped = strings.Split(strings.Trim(list, `"'`), ",")
		}
	}
	isNamed := func(h hook) bool { return slices.Contains(operands, h.ID) }
	namesOne := slices.ContainsFunc(hooks, isNamed)
	return !slices.ContainsFunc(hooks, func(h hook) bool {
		return (isNamed(h) || !namesOne) && !slices.Contains(skipped, h.ID) && !b.onlyChecks(h)
	})
}

// fromHooks runs a linter itself if the project installs or runs it elsewhere, or if its hook would rewrite files.
// pre-commit, which has its own copy of each program, runs the other hooks that only check.
func (g *gatherer) fromHooks() {
	if !g.has(".", hooksFile) {
		return
	}
	var skipped []string
	hooks := g.book.hooks()
	for _, h := range hooks {
		r := g.book.inline(".", h.command())
		lints := slices.DeleteFunc(r.leaves(), func(c call) bool { return !isLint(c) })
		isOwn := isOneOf(h.Language, "system script unsupported") || slices.ContainsFunc(lints, g.isInstalled) ||
			slices.ContainsFunc(lints, g.runsAlready)
		onlyChecks := g.book.onlyChecks(h)
		if onlyChecks && (!isOwn || len(lints) == 0) {
			continue
		}
		skipped = append(skipped, h.ID)
		if len(r.steps) == 1 && isLint(r.steps[0].call) {
			l, _ := asLint(r.steps[0].call)
			g.addHook(h, l)
		} else {
			g.gather(r, hooksFile)
		}
	}
	if len(skipped) == len(hooks) {
		return
	}
	command := "pre-commit run --all-files"
	if len(skipped) > 0 {
		command = "SKIP=" + quote(strings.Join(slices.Compact(skipped), ",")) + " " + command
	}
	family := ""
	if g.isInstalled(call{dir: ".", args: plain("pre-commit")}) {
		family = "python"
	}
	g.add(command, Check{Dir: ".", From: hooksFile}, family, g.inVirtualenv(".", family)+command)
}

func (g *gatherer) runsAlready(c call) bool {
	l, _ := asLint(c)
	return g.used[l.name]
}

// addHook gives the linter the files that pre-commit would.
func (g *gatherer) addHook(h hook, l lint) {
	takesFiles := l.files != "" && (h.PassFilenames == nil || *h.PassFilenames)
	filter := grepFor("-E", h.Files) + grepFor("-Ev", h.Exclude)
	// These find their files as well as git does.
	walks := isOneOf(l.program(), "ruff black isort flake8 prettier eslint yamllint gofmt gofumpt goimports")
	switch {
	case !takesFiles:
	case filter == "" && walks:
		l.args = slices.Concat(l.args, plain("."))
	default:
		var patterns []string
		for kind := range strings.FieldsSeq(strings.Trim(l.files, "*")) {
			patterns = append(patterns, "*."+kind)
		}
		l.feed = join("git ls-files", quoteAll(patterns)) + filter + ` | tr '\n' '\0'`
		l.wrapper = slices.Concat(plain("xargs -0"), l.wrapper)
	}
	// A project at the top is the usual case. Cargo and Go must run where their manifest is.
	manifest := map[string]string{"cargo": "Cargo.toml", "go": "go.mod", "golangci-lint": "go.mod"}[l.program()]
	if manifest != "" && !g.has(".", manifest) && len(g.dirs(manifest)) > 0 && !l.hasFlag("--manifest-path") {
		l.dir = g.dirs(manifest)[0]
	}
	g.addLint(l, hooksFile, nil)
}

// grepFor turns a pattern of Python's into a filter. It is "" for a pattern that grep would read differently.
func grepFor(flags, pattern string) string {
	if strings.Contains(pattern, "(?x)") {
		var joined strings.Builder
		for line := range strings.Lines(strings.ReplaceAll(pattern, "(?x)", "")) {
			line, _, _ = strings.Cut(line, "#")
			joined.WriteString(strings.Join(strings.Fields(line), ""))
		}
		pattern = joined.String()
	}
	pattern = strings.NewReplacer("(?:", "(", `\d`, "[0-9]", `\/`, "/").Replace(strings.TrimSpace(pattern))
	if pattern == "" || strings.Contains(pattern, "(?") {
		return ""
	}
	return " | grep " + flags + " " + quote(pattern)
}
