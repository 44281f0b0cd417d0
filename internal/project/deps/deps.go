// Package deps gives a worktree what the owner of a checkout has installed, and no way back to the owner's source.
//
// Folders such as node_modules and a virtualenv are copied, never linked, so nothing that runs in a
// worktree can change the owner's. Wherever a copy or the environment names the checkout, it is made to name the worktree.
//
// A run keeps a copy of its own, its Stock, so that nothing which the owner does to their folders can spoil it.
package deps

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/lazy"
	"agent-team/internal/proc"
	"agent-team/internal/project/toolchain"
)

// Installed is what one checkout has that git does not hold.
type Installed struct {
	Folders []Folder
	Files   []string // that an install wrote among the source, and that git does not hold
	Python  toolchain.Owner

	root       string   // of the checkout, with no link in it
	spellings  []string // of root, as the owner's tools may have written it
	pythonDirs []string // where a virtualenv may be; none in a project with no Python
	programs   map[string]string
	allowed    allowances
	stock      *stock
}

// Folder is one folder of installed packages.
type Folder struct {
	Path   string `json:"path"`   // where a worktree has it, from its top
	Source string `json:"source"` // where the owner has it
}

// Find looks at the checkout in root, whose files in git are files, as its owner does with env.
// The result must be closed.
func Find(ctx context.Context, root string, files, env []string, stock Stock) *Installed {
	in := &Installed{
		root: root, spellings: spellingsOf(root, proc.Getenv(env, "PWD")),
		Python: toolchain.Owner{Virtualenv: map[string]string{}, Editable: map[string]bool{}},
	}
	in.programs = in.linkedPrograms(env)
	in.allowed = findAllowed(ctx, root, files, env)
	for _, file := range files {
		if path.Base(file) == "package.json" && !strings.Contains("/"+file, "/node_modules/") {
			name := path.Join(path.Dir(file), "node_modules")
			in.add(name, filepath.Join(root, name), files)
		}
	}
	in.findFiles(files)
	in.findGoWorkspaces(files)
	if slices.ContainsFunc(files, func(file string) bool { return path.Ext(file) == ".py" }) {
		in.findPython(ctx, files, env)
	}
	in.open(stock, files)
	return in
}

// lockFiles are those that a library may ignore, by their manifest. Without one, a tool asks the network for versions.
var lockFiles = map[string][]string{
	"Cargo.toml":     {"Cargo.lock"},
	"package.json":   {"package-lock.json", "pnpm-lock.yaml", "yarn.lock"},
	"pyproject.toml": {"uv.lock", "poetry.lock"},
}

// versionFile finds where a Python build is told to write the version, as setuptools-scm and hatch-vcs are.
var versionFile = lazy.Regexp(`(?:version[-_]file|write_to)"?\s*[=:]\s*["']([^"']+\.py)["']`)

func (in *Installed) findFiles(files []string) {
	for _, file := range files {
		dir, manifest := path.Split(file)
		names := slices.Clone(lockFiles[manifest])
		if manifest == "pyproject.toml" || manifest == "setup.py" {
			text, _ := os.ReadFile(filepath.Join(in.root, file)) // a sparse checkout may lack it
			for _, match := range versionFile.FindAllSubmatch(text, -1) {
				names = append(names, string(match[1]))
			}
		}
		for _, name := range names {
			in.addUntracked(files, path.Join(dir, name))
		}
	}
}

// addUntracked takes those of the names that are plain files of the checkout, and not among git's files.
func (in *Installed) addUntracked(files []string, names ...string) {
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(in.root, name))
		if err == nil && info.Mode().IsRegular() && filepath.IsLocal(name) && !slices.Contains(files, name) {
			in.Files = append(in.Files, name)
		}
	}
}

// Any reports whether there is anything to give a worktree.
func (in *Installed) Any() bool { return len(in.Folders)+len(in.Files) > 0 }

// add takes the folder at source, unless it is missing or git holds files in its place.
func (in *Installed) add(name, source string, files []string) bool {
	source, err := filepath.EvalSymlinks(source)
	if err != nil || !isDir(source) {
		return false
	}
	if slices.ContainsFunc(files, func(file string) bool { return within(file, name) }) {
		return false
	}
	in.Folders = append(in.Folders, Folder{Path: name, Source: source})
	return true
}

// Holds reports whether the file of the checkout lies in one of the installed folders.
func (in *Installed) Holds(name string) bool {
	return slices.ContainsFunc(in.Folders, func(f Folder) bool { return within(name, f.Path) })
}

// Serves reports whether a copy of the owner's folder can stand for installing it.
func (in *Installed) Serves(name string) bool {
	sh := in.stock.shelves[name]
	return sh != nil && !sh.last.Load().HoldsLocal
}

// HoldsSource reports whether an install has put a copy of the worktree's own source
// into its installed packages, where an edit to that source would go unseen.
func (in *Installed) HoldsSource(worktree string) bool {
	if holdsLocalPackage(filepath.Join(worktree, "node_modules")) || len(copiedPackages(worktree)) > 0 {
		return true
	}
	return slices.ContainsFunc(in.virtualenvsIn(worktree), func(venv string) bool { return len(copiedProjects(venv, worktree)) > 0 })
}

// holdsLocalPackage reports whether pnpm has copied a package from a folder, in place of linking to it.
func holdsLocalPackage(nodeModules string) bool {
	return slices.ContainsFunc(glob(nodeModules, ".pnpm/*file+*"), func(name string) bool { return !strings.Contains(filepath.Base(name), ".tgz") })
}

// copiedPackages maps each folder of the package's node_modules that is a copy
// of a folder in the project, as Yarn 1 makes of a file: dependency, to that folder.
func copiedPackages(dir string) map[string]string {
	manifest, _ := os.ReadFile(filepath.Join(dir, "package.json")) // there need be none
	copies := map[string]string{}
	for _, list := range gjson.GetManyBytes(manifest, "dependencies", "devDependencies", "optionalDependencies") {
		for name, version := range list.Map() {
			source, local := strings.CutPrefix(version.Str, "file:")
			source, installed := filepath.Join(dir, source), filepath.Join(dir, "node_modules", name)
			if local && filepath.IsLocal(name) && isDir(source) && isDir(installed) && resolve(installed) == installed {
				copies[installed] = source
			}
		}
	}
	return copies
}

// IsInstalled reports whether an untracked file or folder of a worktree is a
// package manager's own, and so was not built from the project's source.
func IsInstalled(worktree, name string) bool {
	own := []string{"node_modules", "bower_components", "vendor", "Pods", "__pycache__", ".husky", ".yarn", ".bundle", ".pnpm-store"}
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(own, part) || strings.HasSuffix(part, ".egg-info") || strings.HasPrefix(part, ".pnp.") {
			return true
		}
	}
	return toolchain.IsManifest(name) || isVirtualenv(filepath.Join(worktree, name))
}

// spellingsOf adds the name under which the owner's shell knows root, when a link leads there.
func spellingsOf(root, pwd string) []string {
	for dir := pwd; len(dir) > 1 && filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if dir != root && resolve(dir) == root {
			return []string{root, dir}
		}
	}
	return []string{root}
}

// within reports whether name is dir or lies in it.
func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// resolve follows the links in as much of an absolute path as exists.
func resolve(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolve(parent), filepath.Base(name))
	}
	return name
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
