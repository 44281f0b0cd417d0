package toolchain

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"agent-team/internal/roster"
)

// gatherer collects the checks that a project declares. Each call of a known linter becomes a check of its own, so
// that it runs once however many files declare it, and so that one which cannot run here costs no other.
type gatherer struct {
	*tree
	keys      map[string]bool // of the checks so far
	used      map[string]bool // the linters that they run by name, and their other calls as written
	gathered  map[*recipe]bool
	packages  map[string][]string // the words of the manifests, by family and folder
	ci        []*recipe
	rustFlags string // of the step of CI that is being read
}

// checks takes CI first, whose spelling of a check is the one that counts.
func (t *tree) checks() {
	g := &gatherer{tree: t, keys: map[string]bool{}, used: map[string]bool{}, gathered: map[*recipe]bool{}}
	g.packages = map[string][]string{}
	g.fromCI()
	for _, dir := range t.dirs(strings.Fields(makefileNames)...) {
		g.fromNames(dir, "make", t.book.makefile(dir, makefileNames).targets)
	}
	for _, dir := range t.dirs(strings.Fields(justfileNames)...) {
		_, text := t.book.first(dir, justfileNames)
		g.fromNames(dir, "just", parseJustfile(text).names)
	}
	for _, dir := range t.dirs("package.json") {
		g.fromNames(dir, t.nodeTool(dir)+" run", slices.Collect(maps.Keys(t.book.scripts(dir))))
	}
	for _, dir := range t.dirs("tox.ini", "tox.toml", "pyproject.toml") {
		g.fromNames(dir, "tox -e", slices.Collect(maps.Keys(t.book.tox(dir).commands)))
	}
	for _, dir := range t.dirs("Rakefile") {
		g.fromNames(dir, "rake", []string{"default", "lint"})
	}
	g.fromHooks()
	g.findUncoveredCI()
}

// fromNames takes the recipes that are named for checking, formatting or testing. Those that only check come first.
func (g *gatherer) fromNames(dir, runner string, names []string) {
	const words = "lint lints check checks fmt format formatting style types type typing typecheck vet static " +
		"verify validate qa ci test default"
	names = slices.Sorted(slices.Values(names))
	for _, onlyChecks := range []bool{true, false} {
		for _, name := range names {
			namesLinter := slices.ContainsFunc(linters, func(l linter) bool { return path.Base(name) == l.shortName() })
			isWanted := namesLinter || hasAny(nameWords(name), words) || name == "" && runner == "tox -e"
			if isWanted && isCheckName(name) == onlyChecks && !strings.ContainsAny(name, "%/$") {
				g.gather(g.book.inline(dir, runner+" "+quote(cmp.Or(name, "py"))), "")
			}
		}
	}
}

// isCheckName reports whether a recipe of this name is meant to check the code and to change nothing.
func isCheckName(name string) bool {
	words := nameWords(name)
	saysCheck := hasAny(words, "lint typecheck vet") ||
		hasAny(words, "check") && hasAny(words, "fmt format formatting style type types")
	return saysCheck && !hasAny(words, "fix watch staged install setup deps commit commits write")
}

// gather takes the linters that a recipe comes down to. A recipe that is named as a check, and does more than
// call those, also runs as a whole.
func (g *gatherer) gather(top *recipe, from string) {
	top.visit(g.gathered, func(r *recipe) {
		from := cmp.Or(r.from, from)
		runsWhole := g.runsWhole(r) && !g.addOtherSteps(r)
		if runsWhole {
			g.addWhole(r)
		}
		for _, s := range r.steps {
			l, isLint := asLint(s.call)
			switch {
			case !isLint:
				g.addBuildGoals(s.call, from)
			case runsWhole && r.kind == packageScript && !l.listsOnly(): // it may need what the script does before it
			case r.kind == packageScript && len(r.steps) == 1:
				g.addLint(l, from, r)
			default:
				g.addLint(l, from, nil)
			}
		}
	})
}

func (g *gatherer) runsWhole(r *recipe) bool {
	// Make's check is most often a name for the tests.
	isTheTest := func(p Project) bool {
		return p.Tool == "make" && p.Dir == r.dir && strings.HasSuffix(p.Test.Run, " check")
	}
	isNamed := isCheckName(r.name) || r.name == "check" &&
		(r.kind != makeTarget || slices.ContainsFunc(r.leaves(), isLint) && !slices.ContainsFunc(g.Projects, isTheTest))
	if r.kind == inline || !isNamed || !g.isOwnFolder(r.dir) || hasVariable(r.command) {
		return false
	}
	doesMore, calls := false, r.leaves()
	for _, s := range r.steps {
		l, isLint := asLint(s.call)
		switch {
		case isLint: // tox installs what the project's own environment lacks
			doesMore = doesMore || l.isOpen || r.kind == toxEnvironment && !g.isInstalled(s.call)
		case len(s.recipes) == 0 && !isGlue(s.call):
			doesMore = doesMore || !runsHooks(s.call) && !isFanOut(s.call)
		case len(s.recipes) == 0 && !isOneOf(s.program(), "echo printf cd set true"):
			doesMore = doesMore || !slices.ContainsFunc(calls, isLintOrHooks)
		}
	}
	isNoCheck := func(c call) bool { return isTest(c) || isInstall(c) || c.hasFlag("--watch") }
	return doesMore && !slices.ContainsFunc(calls, isNoCheck) && g.book.isHarmless(r)
}

func isLintOrHooks(c call) bool { return isLint(c) || runsHooks(c) }

// addOtherSteps takes each step that is of no known linter as a check of its own, so that the linters do not run
// twice. It reports false, and takes none, unless each of them says by a flag that it checks.
func (g *gatherer) addOtherSteps(r *recipe) bool {
	others := slices.DeleteFunc(slices.Clone(r.steps), func(s step) bool {
		return isLint(s.call) && !s.isOpen || isOneOf(s.program(), "echo printf")
	})
	needsRecipe := func(s step) bool { return s.isOpen || len(s.recipes) > 0 || !s.hasFlag(checkingFlags) }
	if !r.isChain || r.kind != makeTarget && r.kind != justRecipe || slices.ContainsFunc(others, needsRecipe) {
		return false
	}
	for _, s := range others {
		g.used[s.String()] = true
		g.add(s.dir+" "+s.String(), Check{Dir: s.dir, From: r.from}, "", s.String())
	}
	return true
}

func (g *gatherer) addWhole(r *recipe) {
	command, family := r.command, ""
	for _, c := range r.leaves() {
		l, _ := asLint(c)
		family, g.used[c.String()] = cmp.Or(family, l.family), true
	}
	if r.kind == packageScript {
		command, family = g.scriptCommand(r), "node"
	}
	key := strings.Join([]string{r.from, r.name, r.dir}, "\x00")
	g.add(key, Check{Dir: r.dir, From: r.from}, family, g.inVirtualenv(r.dir, family)+command)
}

// scriptCommand runs a package's script with the project's own package manager, whichever one has named it.
func (g *gatherer) scriptCommand(r *recipe) string {
	if r.command != strings.Fields(r.command)[0]+" run "+quote(r.name) { // each passes on arguments in its own way
		return r.command
	}
	return g.nodeTool(r.dir) + " run " + quote(r.name)
}

// addLint takes a call in its checking form. script, if not nil, is a package's script that is only this call.
func (g *gatherer) addLint(declared lint, from string, script *recipe) {
	if declared.isOpen || declared.decidesNothing() || !g.isOwnFolder(declared.dir) {
		return
	}
	l := declared.checking()
	if g.book.fixesByItself(l) {
		l = l.with("--no-fix")
	}
	key := l.key()
	l = g.book.outsideVirtualenv(l, g.Installs)
	command := g.commandOf(l)
	if !g.book.isHarmless(g.book.inline(l.dir, command)) {
		return
	}
	if script != nil && slices.Equal(l.args, declared.args) && !l.listsOnly() {
		command = g.scriptCommand(script)
	}
	g.used[l.name] = true
	added := g.add(key, Check{Dir: l.dir, From: from}, l.family, command)
	if added && l.readsTypes() {
		g.Checks[len(g.Checks)-1].Command.Paths = in(g.nodeTop(l.dir), "").Paths
	}
}

// commandOf starts the linter from the project's own packages, and not as a file that only its declarer has.
func (g *gatherer) commandOf(l lint) string {
	program, installed := l.program(), g.isInstalled(l.call)
	start := ""
	switch {
	case g.has(l.dir, l.args[0].text) || l.isWrappedIn("go") || strings.HasPrefix(l.args[0].text, "vendor/"):
		start, program = written(l.starter()), l.args[0].raw
	case installed && l.family == "node":
		start = g.book.nodeExec(l.dir)
	case installed && l.family == "ruby":
		start = "bundle exec"
	case !installed && l.isWrappedIn("uvx pipx npx bunx dlx --with"): // which fetch the program
		start, program = written(l.starter()), l.args[0].raw
	}
	env := slices.DeleteFunc(slices.Clone(l.env), hasVariable)
	if l.family == "cargo" && g.rustFlags != "" && !hasVariable(g.rustFlags) {
		env = append(env, "RUSTFLAGS="+quote(g.rustFlags))
	}
	feeder := l.wrapper[:len(l.wrapper)-len(l.starter())]
	command := join(strings.Join(env, " "), written(feeder), start, program, written(l.args[1:]))
	command = g.inVirtualenv(l.dir, l.family) + command
	if l.isWrappedIn("find") { // only this ending passes on the exit code
		command = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(command, ` \;`), " ';'"), " +") + " +"
	}
	if l.feed != "" {
		command = l.feed + " | " + command
	}
	if l.listsOnly() {
		return "unformatted=$(" + command + `) && echo "$unformatted" && test -z "$unformatted"`
	}
	return command
}

// starter is the wrapper without the xargs or find that gives the program its files.
func (c call) starter() []arg {
	length := wrapperLength(call{args: slices.Concat(c.wrapper, c.args)})
	if len(c.wrapper) > 0 && isOneOf(c.wrapper[0].text, "xargs find") {
		return c.wrapper[length:]
	}
	return c.wrapper
}

// isInstalled reports whether a manifest in the folder of the call, or above it, names the package of its program.
func (g *gatherer) isInstalled(c call) bool {
	l, _ := asLint(c)
	packages := map[string]string{"tsc": "typescript", "standardrb": "standard", "ng": "angular", "tsgo": "typescript"}
	name := cmp.Or(packages[c.program()], c.program())
	for dir := c.dir; g.isOwnFolder(dir); dir = path.Dir(dir) {
		key := l.family + " " + dir
		if g.packages[key] == nil {
			g.packages[key] = strings.FieldsFunc("- "+g.dependencies(dir, l.family), isNotInName)
		}
		if slices.Contains(g.packages[key], name) {
			return true
		}
		if dir == "." {
			break
		}
	}
	return false
}

func isNotInName(r rune) bool { return !isAlphanumeric(r) && r != '-' }

// dependencies returns a text in which the packages of the project in the folder are named.
func (g *gatherer) dependencies(dir, family string) string {
	switch family {
	case "node":
		return g.nodeDependencies(dir)
	case "ruby":
		return g.text(dir, "Gemfile", "Gemfile.lock") + g.textOfAll(dir, "*.gemspec")
	default:
		return g.pythonDependencies(dir)
	}
}

// inVirtualenv returns what must stand before a Python program. A worktree's only virtualenv is active already.
func (g *gatherer) inVirtualenv(dir, family string) string {
	folders, folder := map[string]bool{}, ""
	for _, install := range g.Installs {
		isTested := func(p Project) bool { return p.Dir == install.Dir && p.Family() == "python" }
		mayExist := g.owner.Virtualenv[install.Dir] != "" || slices.ContainsFunc(g.Projects, isTested)
		if install.family() != "python" || !mayExist {
			continue
		}
		folders[install.Folder] = true
		if folder == "" || strings.HasPrefix(prefix(dir), prefix(install.Dir)) {
			folder = install.Folder
		}
	}
	if family != "python" || len(folders) < 2 {
		return ""
	}
	up := strings.Repeat("../", strings.Count(prefix(dir), "/"))
	return `PATH="$PWD"/` + quote(up+folder+"/bin") + `:"$PATH" `
}

// add reports false if a check with this key is there already.
func (g *gatherer) add(key string, check Check, family, command string) bool {
	if g.keys[key] {
		return false
	}
	g.keys[key] = true
	check.Command, check.Setup = in(check.Dir, command), g.setupOf(check.Dir, family)
	g.Checks = append(g.Checks, check)
	return true
}

// setupOf returns the setup of the nearest project of the family, or else the install of its packages.
func (g *gatherer) setupOf(dir, family string) []roster.Command {
	for _, p := range slices.Backward(g.Projects) {
		if familyOf(p.Family()) == family && strings.HasPrefix(prefix(dir), prefix(p.Dir)) && family != "node" {
			return p.Setup
		}
	}
	for _, install := range slices.Backward(g.Installs) {
		if install.family() == family && strings.HasPrefix(prefix(dir), prefix(install.Dir)) {
			return []roster.Command{install.Command}
		}
	}
	return nil
}
