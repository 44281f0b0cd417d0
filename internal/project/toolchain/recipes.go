package toolchain

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type recipeKind int

const (
	inline recipeKind = iota // a step of CI, a hook's entry, or a command that somebody proposes
	makeTarget
	justRecipe
	packageScript
	toxEnvironment
	shellFile
	otherTask // of Rake, Composer or Deno
)

// recipe is a named list of commands, with all that those name in turn.
type recipe struct {
	kind     recipeKind
	name     string
	from     string // the file that declares it
	dir      string
	command  string // runs it from dir
	steps    []step
	isBroken bool // some of it could not be read
	isChain  bool
}

// step is a call, and the recipes that it runs.
type step struct {
	call
	recipes []*recipe
}

// visit calls do for the recipe and for each that it runs, once.
func (r *recipe) visit(seen map[*recipe]bool, do func(*recipe)) {
	if seen[r] {
		return
	}
	seen[r] = true
	for _, s := range r.steps {
		for _, inner := range s.recipes {
			inner.visit(seen, do)
		}
	}
	do(r)
}

// leaves lists the calls of programs that the recipe comes down to.
func (r *recipe) leaves() (calls []call) {
	r.visit(map[*recipe]bool{}, func(inner *recipe) {
		for _, s := range inner.steps {
			if len(s.recipes) == 0 {
				calls = append(calls, s.call)
			}
		}
	})
	return calls
}

// cookbook follows commands into the targets and scripts that they name.
type cookbook struct {
	read      func(path string) string
	recipes   map[string]*recipe
	makefiles map[string]*makefile
	depth     int
}

func newCookbook(read func(path string) string) *cookbook {
	return &cookbook{read: remembering(read), recipes: map[string]*recipe{}, makefiles: map[string]*makefile{}}
}

// first returns the path and the text of the first of the files that has any.
func (b *cookbook) first(dir, names string) (file, text string) {
	for name := range strings.FieldsSeq(names) {
		file = path.Join(dir, name)
		if strings.HasPrefix(file, "../") || path.IsAbs(name) || strings.Contains(file, "$") {
			continue
		}
		text = b.read(file)
		if text != "" {
			return file, strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
		}
	}
	return "", ""
}

// inline follows a command that no file has a name for.
func (b *cookbook) inline(dir, text string) *recipe {
	return b.fill(recipe{dir: dir, command: text}, nil, text)
}

// maxDepth ends a recipe that calls itself with ever more arguments.
const maxDepth = 20

// fill gives the recipe the steps of the texts, each of which has a shell of its own.
func (b *cookbook) fill(head recipe, variables map[string]string, texts ...string) *recipe {
	key := strings.Join(slices.Concat([]string{head.from, head.dir, head.name, head.command}, texts), "\x00")
	known := b.recipes[key]
	if known != nil {
		return known
	}
	r := &head
	b.recipes[key] = r
	if b.depth > maxDepth {
		r.isBroken = true
		return r
	}
	b.depth++
	r.isChain = true
	for _, text := range texts {
		s := parseScript(r.dir, text, variables)
		r.isBroken, r.isChain = r.isBroken || s.isBroken, r.isChain && s.isChain
		for _, c := range s.calls {
			r.steps = append(r.steps, b.follow(c))
		}
	}
	b.depth--
	return r
}

func (b *cookbook) follow(c call) step {
	var found []*recipe
	switch c.program() {
	case "":
	case "make", "gmake":
		found = b.followMake(c)
	case "just":
		found = b.followJust(c)
	case "tox":
		found = b.followTox(c)
	case "rake":
		found = b.followRake(c)
	case "npm", "pnpm", "yarn", "bun":
		return b.followManager(c)
	case "run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently":
		found = b.followMany(c)
	case "composer":
		found = b.followTask(c, "composer.json", "scripts")
	case "deno":
		found = b.followTask(c, "deno.json", "tasks")
	default:
		found = b.followShell(c)
	}
	return step{c, found}
}

func (b *cookbook) followShell(c call) []*recipe {
	file, isShell := c.args[0].text, isOneOf(c.program(), "sh bash zsh dash source .")
	switch {
	case isShell && c.value("-c -ec -lc -euc") != "":
		return []*recipe{b.inline(c.dir, c.value("-c -ec -lc -euc"))}
	case isShell && len(c.operands()) > 0:
		file = c.operands()[0]
	case !strings.Contains(file, "/") || strings.Contains(file, "venv/") || strings.Contains(file, "node_modules/"):
		return nil
	case isOneOf(c.program(), "gradlew mvnw configure"):
		return nil
	}
	from, text := b.first(c.dir, file)
	firstLine, _, _ := strings.Cut(text, "\n")
	namesShell := strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh")
	if text == "" || !isShell && !namesShell && path.Ext(file) != ".sh" {
		return nil
	}
	given := c.args[slices.Index(c.words(), file)+1:]
	variables := map[string]string{"@": written(given), "*": written(given), "1": written(given[:min(1, len(given))])}
	if strings.Contains(text, "shift") {
		variables = map[string]string{"@": unknownValue, "*": unknownValue}
	}
	name := strings.TrimSuffix(path.Base(file), ".sh")
	head := recipe{kind: shellFile, name: name, from: from, dir: c.dir, command: c.String()}
	return []*recipe{b.fill(head, variables, text)}
}

// scripts returns those of the package in dir, by name.
func (b *cookbook) scripts(dir string) map[string]gjson.Result {
	_, text := b.first(dir, "package.json")
	return gjson.Get(text, "scripts").Map()
}

// script returns nil if the package has no such script.
func (b *cookbook) script(manager, dir, name, extra string) *recipe {
	scripts := b.scripts(dir)
	if !scripts[name].Exists() {
		return nil
	}
	command := manager + " run " + quote(name)
	if extra != "" && manager == "npm" {
		command += " --"
	}
	head := recipe{
		kind: packageScript, name: name, from: path.Join(dir, "package.json"), dir: dir, command: join(command, extra),
	}
	return b.fill(head, nil, scripts["pre"+name].Str, join(scripts[name].Str, extra), scripts["post"+name].Str)
}

const (
	folderFlags    = "--prefix -C --dir --cwd"
	workspaceFlags = "-r --recursive --filter -F --workspace --workspaces -ws"
	managerVerbs   = "install i ci add remove update upgrade up publish pack version link audit config cache set " +
		"create init rebuild dedupe prune outdated info why ls list view whoami login"
)

// isFanOut reports whether the call runs a script in other packages of a workspace.
func isFanOut(c call) bool {
	if isOneOf(c.program(), "npm pnpm yarn bun") {
		return c.hasFlag(workspaceFlags) || hasAny(c.operands(), "workspace workspaces") ||
			c.program() == "npm" && c.hasFlag("-w")
	}
	return isOneOf(c.program(), "turbo lerna nx")
}

// followManager follows a script. Where there is none of that name, all but npm run an installed program.
func (b *cookbook) followManager(c call) step {
	rest := c.args[1:]
	for len(rest) > 0 && (isFlag(rest[0].text) || isOneOf(rest[0].text, "run run-script")) {
		if isOneOf(rest[0].text, folderFlags) && len(rest) > 1 {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	if len(rest) == 0 || isFanOut(c) {
		return step{call: c}
	}
	saysRun, name := hasAny(c.words(), "run run-script"), rest[0].text
	if !saysRun && (isOneOf(name, managerVerbs) || c.program() == "bun" && isOneOf(name, "test build")) {
		return step{call: c}
	}
	dir, extra := path.Join(c.dir, c.value(folderFlags)), rest[1:]
	dashes := slices.IndexFunc(extra, func(a arg) bool { return a.text == "--" })
	if dashes >= 0 {
		extra = extra[dashes+1:]
	} else if c.program() == "npm" { // which keeps the flags for itself
		extra = nil
	}
	found := b.script(c.program(), dir, name, written(extra))
	if found != nil {
		return step{c, []*recipe{found}}
	}
	if c.program() == "npm" {
		return step{call: c}
	}
	matching := b.scriptsMatching(c.program(), dir, name, written(extra))
	if len(matching) > 0 {
		return step{c, matching}
	}
	c.dir, c.wrapper, c.args = dir, slices.Concat(c.wrapper, c.args[:len(c.args)-len(rest)]), rest
	return b.follow(c.unwrapped())
}

// scriptsMatching returns the scripts that a pattern names: /^lint:/ for pnpm, or lint:* for Bun.
func (b *cookbook) scriptsMatching(manager, dir, pattern, extra string) (found []*recipe) {
	matches := func(name string) bool {
		ok, _ := path.Match(pattern, name) // a bad pattern names nothing
		return ok
	}
	if manager == "pnpm" && len(pattern) > 2 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
		expression, err := regexp.Compile(pattern[1 : len(pattern)-1])
		if err != nil { // JavaScript knows more than Go does, so this may name any script
			return []*recipe{{dir: dir, isBroken: true}}
		}
		matches = expression.MatchString
	}
	for _, name := range slices.Sorted(maps.Keys(b.scripts(dir))) {
		if matches(name) {
			found = append(found, b.script(manager, dir, name, extra))
		}
	}
	return found
}

// followMany follows the programs that run several scripts, which they name with patterns such as lint:*.
func (b *cookbook) followMany(c call) (found []*recipe) {
	for _, operand := range c.operands() {
		pattern, isShort := strings.CutPrefix(strings.TrimPrefix(operand, "p"), "npm:")
		if !isShort && c.program() == "concurrently" {
			found = append(found, b.inline(c.dir, operand))
			continue
		}
		if !isShort {
			pattern = operand
		}
		pattern, extra, _ := strings.Cut(pattern, " ")
		found = append(found, b.scriptsMatching("npm", c.dir, pattern, strings.TrimPrefix(extra, "-- "))...)
	}
	return found
}

// followTask follows a script of Composer's or Deno's.
func (b *cookbook) followTask(c call, manifest, key string) []*recipe {
	operands := c.operands()
	if len(operands) > 0 && isOneOf(operands[0], "run run-script task") {
		operands = operands[1:]
	} else if c.program() == "deno" {
		return nil
	}
	from, text := b.first(c.dir, manifest)
	tasks := gjson.Get(text, key).Map()
	if len(operands) == 0 || !tasks[operands[0]].Exists() {
		return nil
	}
	var lines []string
	for _, entry := range tasks[operands[0]].Array() {
		line := strings.TrimPrefix(cmp.Or(entry.Str, entry.Get("command").Str), "@php ")
		other, namesTask := strings.CutPrefix(line, "@")
		if namesTask {
			line = c.program() + " run " + other
		}
		lines = append(lines, line)
	}
	head := recipe{kind: otherTask, name: operands[0], from: from, dir: c.dir, command: c.String()}
	return []*recipe{b.fill(head, nil, lines...)}
}
