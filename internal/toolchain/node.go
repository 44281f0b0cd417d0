package toolchain

import (
	"strings"

	"github.com/tidwall/gjson"
)

// node takes each package with a test script. A workspace installs for its packages, and its own script stands for theirs.
func (t *tree) node() {
	var workspaces []string
	tested := map[string]bool{}
	for _, dir := range t.dirs("package.json") {
		text := strings.TrimPrefix(t.text(dir, "package.json"), "\ufeff")
		manifest, top := gjson.Parse(text), dir
		if outer := nearest(workspaces, dir); outer != "" && !t.has(dir, "package-lock.json", "pnpm-lock.yaml", "yarn.lock") {
			top = outer
		} else if manifest.Get("workspaces").Exists() || t.has(dir, "pnpm-workspace.yaml") {
			workspaces = append(workspaces, dir)
		}
		switch script := strings.TrimSpace(manifest.Get("scripts.test").Str); {
		case tested[top]:
		case !gjson.Valid(text):
			t.note(dir, "package.json", "is not valid JSON")
		case script == "":
			t.note(dir, "package.json", "has no test script")
		case strings.Contains(script, "no test specified"):
			t.note(dir, "package.json", "has only npm's placeholder for a test script")
		default:
			tool, install := t.nodeManager(top)
			tested[dir] = true
			t.Projects = append(t.Projects, Project{Tool: tool, Dir: dir, Setup: setupIn(top, install), Test: in(dir, tool+" test")})
		}
	}
}

// nodeManager names the package manager, and an install that leaves a lock file as it is.
func (t *tree) nodeManager(dir string) (tool, install string) {
	manifest := gjson.Parse(t.text(dir, "package.json"))
	tool, version, _ := strings.Cut(manifest.Get("packageManager").Str, "@")
	pnpm := tool == "pnpm" || tool == "" && t.has(dir, "pnpm-lock.yaml", "pnpm-workspace.yaml")
	yarn := tool == "yarn" || tool == "" && t.has(dir, "yarn.lock")
	switch {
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
