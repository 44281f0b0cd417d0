package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// node takes each package with a test script. A workspace installs for its packages, and its own script stands for theirs.
func (t *tree) node() {
	var workspaces []string
	tested := map[string]bool{}
	for _, dir := range t.dirs("package.json") {
		text := t.packageJSON(dir)
		manifest, top := gjson.Parse(text), dir
		outer := nearest(workspaces, dir)
		if outer != "" && !t.has(dir, "package-lock.json", "pnpm-lock.yaml", "yarn.lock") {
			top = outer
		} else if manifest.Get("workspaces").Exists() || t.has(dir, "pnpm-workspace.yaml") {
			workspaces = append(workspaces, dir)
		}
		tool, install := t.nodeManager(top)
		if top == dir && install != "" {
			t.Installs = append(t.Installs, Install{
				Command: in(dir, install), Update: in(dir, tool+" install").Run,
				Dir: dir, Folder: path.Join(dir, "node_modules"), manifest: nodeManifest,
			})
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
			tested[dir] = true
			found := Project{Tool: tool, Dir: dir, Setup: setupIn(top, install), Test: in(dir, tool+" test")}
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
