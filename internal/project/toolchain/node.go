package toolchain

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// node takes each package with a test script. A workspace installs for its packages, and its own script stands for theirs.
func (t *tree) node() {
	var workspaces []string
	tested := map[string]bool{}
	t.nodeTops = map[string]string{}
	for _, dir := range t.dirs("package.json") {
		text := t.packageJSON(dir)
		manifest, top := gjson.Parse(text), dir
		outer := nearest(workspaces, dir)
		if outer != "" && !t.has(dir, "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb") {
			top = outer
		} else if manifest.Get("workspaces").Exists() || t.has(dir, "pnpm-workspace.yaml") {
			workspaces = append(workspaces, dir)
		}
		tool, install := t.nodeManager(top)
		t.nodeTops[dir] = top
		if top == dir && install != "" {
			t.Installs = append(t.Installs, Install{
				Command: in(dir, install), Update: in(dir, tool+" install").Run,
				Dir: dir, Folder: path.Join(dir, "node_modules"), manifest: nodeManifest,
			})
		}
		script := strings.TrimSpace(manifest.Get("scripts.test").Str)
		hasNoScript := script == "" || strings.Contains(script, "no test specified")
		isBuiltIn := hasNoScript && tool == "bun" && !slices.Contains(workspaces, dir) &&
			t.hasTests(dir, ".", nodeSources...)
		switch {
		case tested[top]:
		case !gjson.Valid(text):
			t.note(dir, "package.json", "is not valid JSON")
		case script == "" && !isBuiltIn:
			t.note(dir, "package.json", "has no test script")
		case hasNoScript && !isBuiltIn:
			t.note(dir, "package.json", "has only npm's placeholder for a test script")
		default:
			tested[dir] = true
			test := "bun test"
			if !isBuiltIn {
				test = t.nodeTest(tool, dir)
			}
			found := Project{Tool: tool, Dir: dir, Setup: setupIn(top, install), Test: in(dir, test)}
			found.Test.Paths = in(top, "").Paths // a change to any package of a workspace can break this one
			if build := t.nodeBuild(tool, top, slices.Contains(workspaces, top)); build != "" {
				built := found
				built.Setup = slices.Concat(found.Setup, setupIn(top, build))
				found.Else = &built
			}
			t.Projects = append(t.Projects, found)
		}
	}
}

// nodeTest runs the test script. If that would stop early, at the first failure or for a linter that it also runs,
// the runner is started by itself. The linter is then one of the checks.
func (t *tree) nodeTest(tool, dir string) string {
	command := tool + " test"
	if tool == "bun" {
		command = "bun run test" // "bun test" is its own runner
	}
	script := t.book.inline(dir, command)
	declared, _, isSole := t.book.soleTest(script)
	if !isSole || declared.dir != dir || declared.isOpen || strings.Contains(declared.String(), "npm_") {
		return command
	}
	runner := withoutBail(declared)
	settings := t.text(dir, strings.Fields(runnerSettings[runnerOf(runner)])...)
	if regexp.MustCompile(`\bbail["']?\s*:\s*(true|[1-9])`).MatchString(settings) {
		flag := "--bail=0"
		if runnerOf(runner) == "mocha" {
			flag = "--no-bail"
		}
		runner.args = append(runner.args, plain(flag)...)
	}
	if runnerOf(runner) == "vitest" {
		runner = withCoverageOnFailure(runner, settings)
	}
	if slices.Equal(runner.args, declared.args) && !slices.ContainsFunc(script.leaves(), isLint) {
		return command
	}
	return t.book.outsideScript(runner)
}

// withCoverageOnFailure has Vitest check its thresholds of coverage although a test fails. Otherwise an old failure
// could not be excused, since it would hide them.
func withCoverageOnFailure(c call, settings string) call {
	isOn := c.hasFlag("--coverage --coverage.enabled") ||
		regexp.MustCompile(`\benabled\s*:\s*true`).MatchString(settings)
	all := settings + c.String()
	if !isOn || !strings.Contains(all, "thresholds") || strings.Contains(all, "reportOnFailure") {
		return c
	}
	c.args = slices.Concat(c.args, plain("--coverage.reportOnFailure"))
	for i, a := range c.args {
		if a.text == "--coverage" { // which cannot stand beside a flag with a dot
			c.args[i] = plain("--coverage.enabled")[0]
		}
	}
	return c
}

// outsideScript returns a command for a call from a package's script, which finds the installed programs by name.
func (b *cookbook) outsideScript(c call) string {
	first := slices.Concat(c.wrapper, c.args)[0].text
	if strings.Contains(first, "/") || isOneOf(first, "node bun npx pnpm yarn bunx") {
		return c.String()
	}
	return join(strings.Join(c.env, " "), b.nodeExec(c.dir), written(c.wrapper), written(c.args))
}

// nodeExec returns what starts an installed program, and installs none.
func (b *cookbook) nodeExec(dir string) string {
	for ; ; dir = path.Dir(dir) {
		switch {
		case b.exists(dir, []string{".yarnrc.yml"}): // there may be no node_modules
			return "yarn exec"
		case b.exists(dir, []string{"bunfig.toml", "bun.lock", "bun.lockb"}):
			return "bun x --no-install"
		case dir == path.Dir(dir):
			return "npx --no-install"
		}
	}
}

// nodeTop returns the folder where the packages of the one in dir are installed.
func (t *tree) nodeTop(dir string) string { return cmp.Or(t.nodeTops[dir], dir) }

func (t *tree) nodeTool(dir string) string {
	tool, _ := t.nodeManager(t.nodeTop(dir))
	return tool
}

func (t *tree) nodeDependencies(dir string) string {
	return gjson.Get(t.packageJSON(dir), "[dependencies,devDependencies]").Raw
}

func (t *tree) packageJSON(dir string) string {
	return strings.TrimPrefix(t.text(dir, "package.json"), "\ufeff")
}

// nodeBuild returns the command that compiles the packages, or "". Some tests import what it writes.
func (t *tree) nodeBuild(tool, dir string, workspace bool) string {
	switch {
	case gjson.Get(t.packageJSON(dir), "scripts.build").Str != "":
		return tool + " run build"
	case workspace && tool == "pnpm":
		return "pnpm --recursive --if-present run build"
	case workspace && tool == "npm":
		return "npm run build --workspaces --if-present"
	default:
		return ""
	}
}

// nodeManager names the package manager, and an install that leaves a lock file as it is.
func (t *tree) nodeManager(dir string) (tool, install string) {
	manifest := gjson.Parse(t.packageJSON(dir))
	tool, version, _ := strings.Cut(manifest.Get("packageManager").Str, "@")
	pnpm := tool == "pnpm" || tool == "" && t.has(dir, "pnpm-lock.yaml", "pnpm-workspace.yaml")
	yarn := tool == "yarn" || tool == "" && t.has(dir, "yarn.lock")
	locksBun := t.has(dir, "bun.lock", "bun.lockb")
	bun := tool == "bun" || tool == "" && !pnpm && !yarn && !t.has(dir, "package-lock.json") &&
		(locksBun || t.has(dir, "bunfig.toml") || strings.HasPrefix(manifest.Get("scripts.test").Str, "bun "))
	switch {
	case bun && locksBun:
		return "bun", "bun install --frozen-lockfile"
	case bun:
		return "bun", "bun install --no-save"
	case pnpm && t.has(dir, "pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile"
	case pnpm:
		return "pnpm", "pnpm install"
	case yarn && !t.has(dir, "yarn.lock"):
		return "yarn", "yarn install"
	case yarn && (t.has(dir, ".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")):
		return "yarn", "yarn install --immutable"
	case yarn:
		return "yarn", "yarn install --frozen-lockfile"
	case t.has(dir, "package-lock.json", "npm-shrinkwrap.json"):
		return "npm", "npm ci"
	case len(manifest.Get("[dependencies,devDependencies,optionalDependencies,workspaces]").Array()) > 0:
		return "npm", "npm install --no-package-lock"
	default:
		return "npm", ""
	}
}
